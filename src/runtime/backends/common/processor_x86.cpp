#ifdef __x86_64__
#include <cpuid.h>

#include <array>

#include "runtime/backends/common/fiber.h"
#include "runtime/backends/common/processor.h"

namespace ferry::backends {

std::string processorName() {
  std::array<unsigned, 13> words{};
  for (unsigned part = 0; part < 3; part++) {
    unsigned* out = &words[4 * part];
    __cpuid(0x80000002 + part, out[0], out[1], out[2], out[3]);
  }
  std::string name = reinterpret_cast<const char*>(words.data());
  name.erase(name.find_last_not_of(' ') + 1);
  return name.erase(0, name.find_first_not_of(' '));
}

abi::VectorLevel widestVectors() {
  __builtin_cpu_init();
  return __builtin_cpu_supports("x86-64-v4")   ? abi::VectorLevel::Avx512
         : __builtin_cpu_supports("x86-64-v3") ? abi::VectorLevel::Avx2
                                               : abi::VectorLevel::Sse2;
}

uintptr_t stackPointerOf(const ucontext_t& context) { return context.uc_mcontext.gregs[REG_RSP]; }

std::string_view faultingAccessOf(const ucontext_t& context) {
  constexpr greg_t kWasWrite = 2;
  return context.uc_mcontext.gregs[REG_ERR] & kWasWrite ? "a write" : "a read";
}

// The lanes of a warp suspend at the same place, so the processor predicts the `ret`.
[[gnu::naked]] void switchFiber(Fiber* /*from*/, Fiber /*to*/) {
  asm(R"(
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp
    ret)");
}

// The undefined return address ends a debugger's backtrace here.
[[gnu::naked]] void startFiber(Fiber* /*from*/, char* /*top*/, void (* /*body*/)(void*),
                               void* /*argument*/) {
  asm(R"(
    push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15
    mov %rsp, (%rdi)
    mov %rsi, %rsp
    .cfi_undefined %rip
    xor %ebp, %ebp
    mov %rcx, %rdi
    call *%rdx
    ud2)");
}

}  // namespace ferry::backends
#endif
