#include "compiler/passes/fortran/array_sums.h"
#include "compiler/passes/fortran/descriptor_arguments.h"
#include "compiler/passes/fortran/link_fortran_runtime.h"
#include "compiler/passes/fortran/reduction_copies.h"
#include "compiler/passes/fortran/type_descriptions.h"
#include "compiler/passes/fortran/undeclared_variables.h"
#include "compiler/passes/pipeline.h"

namespace ferry::passes {

Passes fortranPasses() {
  return {
      {"undeclared-variables", refuseUndeclaredVariables},
      {"array-sums", placeArraySums},
      {"descriptor-arguments", passDescriptorsAsArguments},
      {"reduction-copies", moveReductionCopiesToStack},
      {"link-fortran-runtime", linkFortranRuntime},
      {"type-descriptions", findTypeDescriptions},  // the runtime asks too
      // Fortran now needs nothing of a device that C does not, but for a way to print and to stop.
  };
}

}  // namespace ferry::passes
