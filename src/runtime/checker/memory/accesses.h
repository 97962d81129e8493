// Decides what an access means once its shadow has said that it needs a look.
#pragma once

#include "runtime/checker/types.h"

namespace ferry::checker {

void checkHostAccess(const Access& access);

// `base` is the pointer that the address was computed from. Returns whether the memory is data that
// all of the kernel's threads share, rather than a thread's own or the OpenMP runtime's.
bool checkDeviceAccess(const Access& access, Address base);

}  // namespace ferry::checker
