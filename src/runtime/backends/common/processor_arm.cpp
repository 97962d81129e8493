#ifdef __aarch64__
#include <fmt/core.h>
#include <sys/auxv.h>

#include <csignal>

#include "runtime/backends/common/fiber.h"
#include "runtime/backends/common/processor.h"

namespace ferry::backends {

// Arm's processors have numbers in the place of a name.
std::string processorName() {
  uint64_t id = getauxval(AT_HWCAP) & HWCAP_CPUID ? __builtin_arm_rsr64("midr_el1") : 0;
  constexpr uint64_t kArmLimited = 0x41;
  uint64_t maker = id >> 24 & 0xff, part = id >> 4 & 0xfff;
  constexpr std::pair<uint64_t, const char*> kServers[] = {
      {0xd0c, "N1"}, {0xd40, "V1"}, {0xd49, "N2"}, {0xd4f, "V2"}, {0xd84, "V3"}, {0xd8e, "N3"}};
  for (const auto& [number, name] : kServers)
    if (maker == kArmLimited && part == number) return fmt::format("Arm Neoverse {}", name);
  return "AArch64 processor";
}

abi::VectorLevel widestVectors() { return abi::VectorLevel::Neon; }

uintptr_t stackPointerOf(const ucontext_t& context) { return context.uc_mcontext.sp; }

// The fault's syndrome is one of a list of records after the registers.
std::string_view faultingAccessOf(const ucontext_t& context) {
  constexpr uint64_t kWasWrite = 1 << 6;
  for (const unsigned char* next = context.uc_mcontext.__reserved;;) {
    const auto& record = *reinterpret_cast<const esr_context*>(next);
    if (record.head.magic == 0) return "an access";
    if (record.head.magic == ESR_MAGIC) return record.esr & kWasWrite ? "a write" : "a read";
    next += record.head.size;
  }
}

#define FERRY_SUSPEND                                                          \
  "stp x29, x30, [sp, #-160]!;"                                                \
  "stp x19, x20, [sp, #16]; stp x21, x22, [sp, #32]; stp x23, x24, [sp, #48];" \
  "stp x25, x26, [sp, #64]; stp x27, x28, [sp, #80];"                          \
  "stp d8, d9, [sp, #96]; stp d10, d11, [sp, #112];"                           \
  "stp d12, d13, [sp, #128]; stp d14, d15, [sp, #144];"                        \
  "mov x9, sp; str x9, [x0]; mov sp, x1;"

[[gnu::naked]] void switchFiber(Fiber* /*from*/, Fiber /*to*/) {
  asm(FERRY_SUSPEND R"(
    ldp x19, x20, [sp, #16]; ldp x21, x22, [sp, #32]; ldp x23, x24, [sp, #48]
    ldp x25, x26, [sp, #64]; ldp x27, x28, [sp, #80]
    ldp d8, d9, [sp, #96]; ldp d10, d11, [sp, #112]
    ldp d12, d13, [sp, #128]; ldp d14, d15, [sp, #144]
    ldp x29, x30, [sp], #160
    ret)");
}

// The undefined return address ends a debugger's backtrace here.
[[gnu::naked]] void startFiber(Fiber* /*from*/, char* /*top*/, void (* /*body*/)(void*),
                               void* /*argument*/) {
  asm(FERRY_SUSPEND R"(
    .cfi_undefined x30
    mov x29, #0
    mov x0, x3
    blr x2
    brk #1)");
}

}  // namespace ferry::backends
#endif
