#include "passes/fortran/array_sums.h"
#include "passes/fortran/descriptor_arguments.h"
#include "passes/fortran/link_fortran_runtime.h"
#include "passes/fortran/reduction_copies.h"
#include "passes/fortran/undeclared_variables.h"
#include "passes/pipeline.h"

namespace ferry::passes {

Passes fortranPasses() {
  return {
      {"undeclared-variables", refuseUndeclaredVariables},
      {"array-sums", placeArraySums},
      {"descriptor-arguments", passDescriptorsAsArguments},
      {"reduction-copies", moveReductionCopiesToStack},
      {"link-fortran-runtime", linkFortranRuntime},
      // Fortran now needs nothing of a device that C does not, but for a way to print and to stop.
  };
}

}  // namespace ferry::passes
