// Ending a kernel, and with it the program.
#pragma once

#include "device/openmp/primitives.h"

namespace ferry::devicert {

// The message is the three parts joined. With no file, the host names the kernel's own line.
[[noreturn]] void failAt(const char* file, uint32_t line, const char* first,
                         const char* second = "", const char* third = "");

[[noreturn]] FERRY_INLINE void fail(const char* first, const char* second = "") {
  failAt("", 0, first, second);
}

}  // namespace ferry::devicert
