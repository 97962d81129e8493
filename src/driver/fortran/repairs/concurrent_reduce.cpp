#include "driver/fortran/repairs/concurrent_reduce.h"

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {
namespace {

using fir::Op;

// Flang copies the reduction of a converted loop under a name with this ending. A `target` that the
// user wrote around `teams reduction` must keep its firstprivate scalar.
bool comesFromDoConcurrent(Op teams) {
  return teams.attribute("reduction_syms").find(".omp") != std::string::npos;
}

}  // namespace

void repairConcurrentReduce(const fir::Module& module) {
  for (Op teams : module.root().nested("omp.teams")) {
    if (!comesFromDoConcurrent(teams)) continue;
    for (fir::Value reduced : teams.segment(fir::kTeamsReductions)) {
      Op variable = fir::declarationOf(reduced);
      fir::Value mapped = variable ? fir::targetOperandOf(variable.operand(0)) : fir::Value();
      if (!mapped || !fir::isMappedByCopy(mapped.definition())) continue;
      fir::mapByReference(mapped.definition());
      fir::addMapFlag(mapped.definition(), "to");
      fir::addMapFlag(mapped.definition(), "from");
    }
  }
}

}  // namespace ferry::driver
