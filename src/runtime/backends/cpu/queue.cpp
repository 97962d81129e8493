#include "runtime/backends/cpu/queue.h"

#include <algorithm>
#include <cstring>

#include "runtime/backends/common/synchronous.h"
#include "runtime/backends/cpu/crash.h"
#include "runtime/backends/cpu/machine.h"
#include "runtime/backends/cpu/module.h"
#include "runtime/backends/cpu/openmp/team.h"
#include "runtime/backends/cpu/thread_pool.h"

namespace ferry::backends::cpu {
namespace {

constexpr size_t kBytesWorthAThread = 512 << 10;

// Cut as loops are, so that the core which touches a page first is the one that will work on it.
template <typename Action>
void inSlices(size_t bytes, Action action) {
  if (bytes < 2 * kBytesWorthAThread) return action(0, bytes);
  auto slices =
      static_cast<uint32_t>(std::min<size_t>(bytes / kBytesWorthAThread, machine().cores));
  shareOut(slices, slices, [&](uint32_t index) {
    Range slice = evenShare(bytes, slices, index);
    action(slice.begin, slice.end - slice.begin);
  });
}

bool overlap(const char* one, const char* other, size_t bytes) {
  return std::less<>()(one, other + bytes) && std::less<>()(other, one + bytes);
}

class Queue final : public SynchronousQueue {
 public:
  void copy(void* to, const void* from, size_t bytes, hal::Direction /*direction*/) override {
    auto* target = static_cast<char*>(to);
    const auto* source = static_cast<const char*>(from);
    auto move = [=](size_t offset, size_t size) {
      std::memmove(target + offset, source + offset, size);
    };
    if (overlap(target, source, bytes)) return move(0, bytes);
    inSlices(bytes, move);
  }

  void fill(void* device, uint8_t value, size_t bytes) override {
    inSlices(bytes, [=](size_t offset, size_t size) {
      std::memset(static_cast<char*>(device) + offset, value, size);
    });
  }

  void launch(hal::Kernel& kernel, const hal::LaunchShape& shape,
              std::span<const uint64_t> arguments) override {
    InKernel in_kernel(&kernel.info(), false);
    InitialThread thread({.teams_wanted = shape.teams,
                          .trip_count = shape.trip_count,
                          .thread_limit = shape.threads,
                          .cores = cores_,
                          .like_gpu = static_cast<Kernel&>(kernel).hasGpuTeams()});
    static_cast<Kernel&>(kernel).code()(arguments.data());
  }

 private:
  uint32_t cores_ = machine().cores;
};

}  // namespace

std::unique_ptr<hal::Queue> makeQueue() { return std::make_unique<Queue>(); }

}  // namespace ferry::backends::cpu
