#include "runtime/backends/common/launch_log.h"

#include <algorithm>
#include <string>

#include "support/error.h"

namespace ferry::backends {

std::shared_ptr<LaunchLog> LaunchLogs::open() {
  std::scoped_lock lock(mutex_);
  std::erase_if(logs_, [](const auto& log) { return log.expired(); });
  auto log = std::make_shared<LaunchLog>();
  logs_.push_back(log);
  return log;
}

void LaunchLogs::forget(const abi::KernelInfo& kernel) {
  std::scoped_lock lock(mutex_);
  for (const auto& weak : logs_) {
    std::shared_ptr<LaunchLog> log = weak.lock();
    if (!log) continue;
    for (auto& entry : log->recent_) {
      const abi::KernelInfo* expected = &kernel;
      if (entry.load(std::memory_order_relaxed) == expected)
        entry.compare_exchange_strong(expected, nullptr);
    }
  }
}

std::vector<const abi::KernelInfo*> LaunchLogs::unfinished() {
  std::scoped_lock lock(mutex_);
  std::vector<const abi::KernelInfo*> kernels;
  for (const auto& weak : logs_) {
    std::shared_ptr<LaunchLog> log = weak.lock();
    if (!log) continue;
    uint64_t end = log->count_.load(std::memory_order_acquire);
    uint64_t oldest_kept = end - std::min<uint64_t>(end, log->recent_.size());
    for (uint64_t i = std::max(oldest_kept, log->finished_.load()); i < end; i++) {
      const abi::KernelInfo* kernel = log->recent_[i % log->recent_.size()].load();
      if (kernel && std::ranges::count(kernels, kernel) == 0) kernels.push_back(kernel);
    }
  }
  return kernels;
}

void LaunchLogs::blame(std::string_view fault, std::string_view advice) {
  std::vector<const abi::KernelInfo*> kernels = unfinished();
  if (kernels.empty())
    fail("a kernel {}. No target region was running, so look at the program's other GPU code",
         fault);
  const abi::KernelInfo& first = *kernels.front();
  SourceLocation where{first.file, first.line};
  if (kernels.size() == 1) failAt(where, "kernel {} {}; {}", first.name, fault, advice);

  std::string others;
  for (size_t i = 1; i < kernels.size(); i++)
    others += fmt::format("{}{}:{}", i > 1 ? ", " : "", kernels[i]->file, kernels[i]->line);
  failAt(where,
         "kernel {}, or one that was queued with it ({}), {}; {}. LIBOMPTARGET_KERNEL_TRACE=2 "
         "waits for each kernel, which singles it out",
         first.name, others, fault, advice);
}

}  // namespace ferry::backends
