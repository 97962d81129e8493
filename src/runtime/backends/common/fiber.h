// Switching stacks. A suspended fiber is its stack pointer, above which lie the registers that a
// call must preserve and the address to return to. The code is in processor_*.cpp.
#pragma once

namespace ferry::backends {

using Fiber = void*;

// Both suspend the caller into `*from`, and return when that is switched to.
void switchFiber(Fiber* from, Fiber to);
// `top` is aligned to 16 bytes. `body` must not return.
void startFiber(Fiber* from, char* top, void (*body)(void*), void* argument);

}  // namespace ferry::backends
