// What the back ends need of the host's processor that differs between x86-64 and AArch64.
#pragma once

#include <ucontext.h>

#include <cstdint>
#include <string>
#include <string_view>

#include "abi/cpu_runtime.h"

namespace ferry::backends {

#ifdef __aarch64__
// `yield` takes no time on Arm's servers, so a spin would be over at once.
inline void pauseInSpin() { __builtin_arm_isb(0xf); }
inline void orderStreamingStores() {}
#else
inline void pauseInSpin() { __builtin_ia32_pause(); }
// x86 does not order them with other stores.
inline void orderStreamingStores() { __builtin_ia32_sfence(); }
#endif

std::string processorName();
abi::VectorLevel widestVectors();

// Of the code that a signal interrupted.
uintptr_t stackPointerOf(const ucontext_t& context);
// "a read" or "a write", or "an access" if the system does not say.
std::string_view faultingAccessOf(const ucontext_t& context);

}  // namespace ferry::backends
