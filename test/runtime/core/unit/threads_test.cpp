// Sixteen host threads on four devices, through the entry points that compilers call.
#include <gtest/gtest.h>

#include <array>
#include <thread>
#include <vector>

#include "fake_device.h"
#include "runtime/backends/backends.h"
#include "runtime/core/inspect.h"
#include "runtime/core/listeners.h"
#include "runtime/core/tasks/libomp.h"

namespace ferry {

constexpr int kFakeDevices = 4;

std::vector<backends::Backend> backends::all() {
  return {{"cpu", [](const hal::DeviceRequest& /*request*/) {
             hal::Discovery found;
             for (int number = 0; number < kFakeDevices; number++)
               found.devices.push_back(
                   std::make_unique<fake::Device>(number % 2 == 0, size_t{1} << 30));
             return found;
           }}};
}

void runtime::installListeners() {}
void runtime::connectOmptTool() {}

namespace runtime {
extern "C" {
void __tgt_register_lib(const abi::BinaryDescriptor*);
int __tgt_target_kernel(const abi::Ident*, int64_t, int32_t, int32_t, const void*,
                        const abi::KernelArguments*);
TaskFrame* __kmpc_omp_target_task_alloc(const abi::Ident*, int32_t, int32_t, size_t, size_t,
                                        TaskRoutine, int64_t);
int32_t __kmpc_omp_taskwait(const abi::Ident*, int32_t);
using DataEntry = void(const abi::Ident*, int64_t, uint32_t, void**, void**, const int64_t*,
                       const uint64_t*, const char* const*, const abi::Mapper*);
DataEntry __tgt_target_data_begin_mapper, __tgt_target_data_end_mapper;
}
}  // namespace runtime

namespace runtime::threads_test {

constexpr int kThreads = 16;
constexpr long kRounds = 40;
constexpr uint64_t kToAndFrom = abi::map::kTo | abi::map::kFrom;

// Large enough to be copied with the table unlocked.
using Counter = std::array<long, 5000>;
char region;

void registerImage() {
  static const std::string bytes =
      abi::serializeImage({.kernels = {{.name = "count", .parameters = 3}}});
  static const abi::OffloadEntry entry{
      .kind = abi::OffloadEntry::kOpenMp, .address = &region, .name = "count"};
  static const abi::DeviceImage image{bytes.data(), bytes.data() + bytes.size(), &entry,
                                      &entry + 1};
  static const abi::BinaryDescriptor descriptor{1, &image, &entry, &entry + 1};
  [[maybe_unused]] static const bool once =
      (unsetenv("FERRY_DEVICES"), __tgt_register_lib(&descriptor), true);
}

struct Step {
  int device;
  Counter* first;
  Counter* second;
};

void count(const Step& step) {
  std::array<void*, 2> items = {step.first, step.second};
  std::array<int64_t, 2> sizes = {sizeof(Counter), sizeof(long)};
  std::array<uint64_t, 2> types{};
  types.fill(kToAndFrom | abi::map::kKernelParameter);
  abi::KernelArguments arguments{.version = abi::KernelArguments::kVersion,
                                 .count = 2,
                                 .bases = items.data(),
                                 .begins = items.data(),
                                 .sizes = sizes.data(),
                                 .types = types.data()};
  __tgt_target_kernel(nullptr, step.device, -1, 0, &region, &arguments);
}

void countLater(int32_t thread, const Step& step) {
  TaskFrame* frame = __kmpc_omp_target_task_alloc(
      &kOwnIdent, thread, TaskFrame::kTied, sizeof(TaskFrame), sizeof step,
      [](int32_t /*thread*/, TaskFrame* own) { return count(*static_cast<Step*>(own->shared)), 0; },
      step.device);
  *static_cast<Step*>(frame->shared) = step;
  Dependence dependence{reinterpret_cast<uintptr_t>(step.second), 1, Dependence::kInOut};
  __kmpc_omp_task_with_deps(&kOwnIdent, thread, frame, 1, &dependence, 0, nullptr);
}

void mapData(DataEntry* entry, int device, void* item) {
  int64_t size = sizeof(Counter);
  entry(nullptr, device, 1, &item, &item, &size, &kToAndFrom, nullptr, nullptr);
}

// Each thread calls round(device, shared counter of that device, its own counter).
template <typename Round>
void expectEveryCount(long counts_per_round, Round round) {
  registerImage();
  std::vector<Counter> shared(kFakeDevices);
  std::vector<Counter> own(kThreads);
  {
    std::vector<std::jthread> threads(kThreads);
    for (int thread = 0; thread < kThreads; thread++)
      threads[thread] = std::jthread([&, thread] {
        for (int turn = thread; turn < thread + kRounds; turn++)
          round(Step{turn % kFakeDevices, &shared[turn % kFakeDevices], &own[thread]});
      });
  }
  for (const Counter& counter : own) EXPECT_EQ(counter[0], kRounds * counts_per_round);
  for (int device = 0; device < kFakeDevices; device++) {
    EXPECT_EQ(shared[device][0], kThreads * kRounds * counts_per_round / kFakeDevices);
    EXPECT_TRUE(mappingsOf(device).empty());
  }
}

TEST(Threads, RegionsLoseNoUpdateToSharedData) { expectEveryCount(1, count); }

TEST(Threads, TaskChainsInsideDataRegionsLoseNone) {
  expectEveryCount(3, [](const Step& step) {
    int32_t thread = __kmpc_global_thread_num(&kOwnIdent);
    for (Counter* counter : {step.first, step.second})
      mapData(__tgt_target_data_begin_mapper, step.device, counter);
    for (int link = 0; link < 3; link++) countLater(thread, step);
    __kmpc_omp_taskwait(&kOwnIdent, thread);
    for (Counter* counter : {step.first, step.second})
      mapData(__tgt_target_data_end_mapper, step.device, counter);
  });
}

}  // namespace runtime::threads_test
}  // namespace ferry
