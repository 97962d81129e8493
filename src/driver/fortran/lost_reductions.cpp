#include "driver/fortran/lost_reductions.h"

#include <algorithm>

#include "driver/fortran/fir/openmp.h"

namespace ferry::driver {
namespace {

bool isCopy(fir::Op target, fir::Value storage) {
  fir::Value operand = fir::targetOperandOf(storage);
  if (!operand) return false;
  return std::ranges::count(fir::targetArguments(target, fir::kTargetPrivates), storage) != 0 ||
         (operand.definition().is("omp.map.info") && fir::isMappedByCopy(operand.definition()));
}

}  // namespace

void warnOfLostReductions(const fir::Module& host) {
  for (fir::Op teams : host.root().nested("omp.teams")) {
    if (!teams.parent().is("omp.target")) continue;
    for (fir::Value reduced : teams.segment(fir::kTeamsReductions)) {
      fir::Op variable = fir::declarationOf(reduced);
      if (!variable || !isCopy(teams.parent(), variable.operand(0))) continue;
      printDiagnostic(
          "warning", teams.location(),
          fmt::format("the result of this reduction is lost, since '{0}' is "
                      "firstprivate on the target construct; add 'map(tofrom: {0})' there",
                      fir::sourceName(variable.stringAttribute("uniq_name"))));
    }
  }
}

}  // namespace ferry::driver
