// In device code, Clang allows a `long double` of 128 bits only if the host has `__float128` too,
// which Arm lacks. So it would refuse one even on cpu, and <random> with it. The device link says
// what a GPU cannot compute.
#include <clang/Basic/TargetInfo.h>

#include "compiler/clang/repairs.h"

namespace ferry::driver {

void allowLongDouble(clang::CompilerInstance& compiler) {
  if (compiler.getLangOpts().OpenMPIsTargetDevice) compiler.getTarget().HasFloat128 = true;
}

}  // namespace ferry::driver
