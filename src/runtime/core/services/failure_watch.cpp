#include "runtime/core/services/failure_watch.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <string>

#include "runtime/core/services/message_reader.h"
#include "runtime/core/services/registry.h"

namespace ferry::runtime::services {
namespace {

template <size_t capacity>
std::string textOf(const char (&letters)[capacity]) {
  return {letters, strnlen(letters, capacity)};
}

std::optional<KernelFailure> failureIn(abi::FailureReport& report) {
  abi::FailureKind kind = std::atomic_ref(report.kind).load(std::memory_order_acquire);
  if (kind == abi::FailureKind::None) return std::nullopt;
  if (kind == abi::FailureKind::Exit) return KernelFailure{.exit_status = report.exit_status};
  return KernelFailure{EXIT_FAILURE,
                       Error(textOf(report.message), {textOf(report.file), report.line})};
}

}  // namespace

FailureWatch::FailureWatch(hal::Device& device)
    : device_(device),
      memory_(device.allocator(), sizeof(abi::FailureReport), hal::MemoryKind::Pinned,
              "a kernel's errors") {
  report() = {};
  Registry<FailureWatch>::add(this);
  if (device.info().traps_dump_core) MessageReader::keepPolling();
}

FailureWatch::~FailureWatch() { Registry<FailureWatch>::remove(this); }

void FailureWatch::abandonHaltedKernels() {
  Registry<FailureWatch>::forEach([](FailureWatch& watch) {
    if (watch.device_.info().traps_dump_core && failureIn(watch.report()))
      watch.device_.abandonWork();
  });
}

std::optional<KernelFailure> kernelFailure() {
  MessageReader::readAll();
  std::optional<KernelFailure> failure;
  Registry<FailureWatch>::forEach([&](FailureWatch& watch) {
    if (!failure) failure = failureIn(watch.report());
  });
  return failure;
}

}  // namespace ferry::runtime::services
