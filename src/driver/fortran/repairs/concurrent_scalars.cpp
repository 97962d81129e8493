#include "driver/fortran/repairs/concurrent_scalars.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {
namespace {

using fir::Op;
using fir::Value;

// The maps that users write, or imply, have the names of the source.
bool comesFromDoConcurrent(Op map) { return map.stringAttribute("name").starts_with("_Q"); }

bool mayBeWritten(Value address) {
  return std::ranges::any_of(address.users(), [&](Op user) {
    if (user.is("hlfir.declare") || user.is("hlfir.designate") || user.is("fir.convert"))
      return std::ranges::any_of(user.results(), mayBeWritten);
    if (user.is("hlfir.assign") || user.is("fir.store")) return user.operand(1) == address;
    return user.is("fir.call") || user.is("omp.teams");  // which reduces it
  });
}

}  // namespace

void repairConcurrentScalars(const fir::Module& module) {
  for (Op target : module.root().nested("omp.target")) {
    for (Value argument : fir::targetArguments(target, fir::kTargetMaps)) {
      Op map = fir::targetOperandOf(argument).definition();
      if (!comesFromDoConcurrent(map) || !fir::isMappedByCopy(map) || !mayBeWritten(argument))
        continue;
      fir::mapByReference(map);
      fir::addMapFlag(map, "to");
      fir::addMapFlag(map, "from");
    }
  }
}

}  // namespace ferry::driver
