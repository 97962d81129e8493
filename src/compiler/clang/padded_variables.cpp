// When an initialiser has padding or a run of zeros, Clang 22 replaces its variable with one of
// another type, loses track of it, and stops because its `declare target` entry has no address.
// Clang may leave that entry out: compiler/driver/local_symbols.h adds one for each variable that
// has none.
#include <clang/Basic/DiagnosticFrontend.h>

#include "compiler/clang/repairs.h"

namespace ferry::driver {

void allowPaddedVariables(clang::CompilerInstance& compiler) {
  compiler.getDiagnostics().setSeverity(
      clang::diag::err_target_var_offloading_entry_incorrect_with_parent,
      clang::diag::Severity::Ignored, {});
}

}  // namespace ferry::driver
