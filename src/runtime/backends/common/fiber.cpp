#include "runtime/backends/common/fiber.h"

namespace ferry::backends {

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
