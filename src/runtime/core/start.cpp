// What happens when the library is loaded, ahead of the program's own constructors.
#include <unistd.h>

#include <cstdlib>

#include "runtime/core/fork.h"
#include "runtime/core/last_thread.h"
#include "runtime/core/settings.h"
#include "support/error.h"

namespace ferry::runtime {
namespace {

[[gnu::constructor]] void atLibraryStart() {
  try {
    screenHostSettings();
  } catch (const Error& error) {
    printError(error);
    _exit(EXIT_FAILURE);
  }
  prepareForForks();
  endWithLastThreadOfProgram();
}

}  // namespace
}  // namespace ferry::runtime
