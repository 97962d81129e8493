#pragma once

#include <cstdio>
#include <cstdlib>

#include "support/error.h"

namespace ferry::backends::cpu {

// For a failure inside a kernel, through which no exception can pass. Other threads may still be
// in the kernel, so exit handlers must not run.
[[noreturn]] inline void stopProgram(const Error& error) {
  std::fflush(nullptr);
  printError(error);
  std::_Exit(1);
}

}  // namespace ferry::backends::cpu
