#include "device/openmp/failure.h"

#include "device/openmp/atomic.h"
#include "device/openmp/host_variables.h"

namespace ferry::devicert {
namespace {

// Returns the new length. The host has zeroed the text, so its last byte stays a NUL.
template <size_t capacity>
FERRY_INLINE size_t append(char (&text)[capacity], size_t length, const char* more) {
  for (; *more != '\0' && length < capacity - 1; more++) text[length++] = *more;
  return length;
}

// A trap stops every thread, so none may trap before the first has finished its report.
template <typename Describe>
[[noreturn]] FERRY_INLINE void stop(abi::FailureKind kind, Describe describe) {
  abi::FailureChannel& channel = flat(__ferry_failure);
  auto* published = reinterpret_cast<uint32_t*>(&channel.report->kind);
  if (uint32_t unclaimed = 0; compareExchange<Scope::Device>(&channel.claimed, unclaimed, 1U)) {
    describe(*channel.report);
    fence<Order::Release, Scope::System>();
    atomicStore<Scope::System>(published, uint32_t(kind));
    fence<Order::Sequential, Scope::System>();
  }
  while (atomicLoad<Scope::System>(published) == uint32_t(abi::FailureKind::None)) pause();
  while (kLockStep && channel.halts) pause();
  __builtin_trap();
}

}  // namespace

[[gnu::noinline, gnu::cold]] void failAt(const char* file, uint32_t line, const char* first,
                                         const char* second, const char* third) {
  stop(abi::FailureKind::Error, [&](abi::FailureReport& report) {
    append(report.file, 0, file);
    report.line = line;
    size_t length = append(report.message, 0, first);
    append(report.message, append(report.message, length, second), third);
  });
}

extern "C" {

[[noreturn, gnu::noinline, gnu::cold]] void __ferry_exit(int32_t status) {
  stop(abi::FailureKind::Exit, [&](abi::FailureReport& report) { report.exit_status = status; });
}

[[noreturn]] void exit(int32_t status) { __ferry_exit(status); }
[[noreturn]] void abort() { fail("device code called abort()"); }

[[noreturn]] void __assert_fail(const char* condition, const char* file, uint32_t line,
                                const char* /*function*/) {
  failAt(file, line, "assertion '", condition, "' failed on the device");
}

}  // extern "C"

}  // namespace ferry::devicert
