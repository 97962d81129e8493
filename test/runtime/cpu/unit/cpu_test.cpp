#include <gtest/gtest.h>

#include <atomic>
#include <thread>
#include <vector>

#include "abi/cpu_runtime.h"
#include "runtime/backends/cpu/allocator.h"
#include "runtime/backends/cpu/machine.h"
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/thread_pool.h"

namespace ferry::backends::cpu {
namespace {

TEST(CpuRuntime, SuppliesEveryEntryPointThatAnImageMayImport) {
  for (const std::string& name : abi::cpuEntryPoints()) EXPECT_TRUE(findEntryPoint(name)) << name;
}

TEST(CpuAllocator, RefusesMoreThanTheMachineHoldsEvenUntouched) {
  Allocator allocator;
  const size_t block = machine().memory_bytes / 64;
  std::vector<void*> blocks;
  while (void* address = allocator.allocate(block, hal::MemoryKind::Device)) {
    blocks.push_back(address);
    ASSERT_LE(blocks.size(), 64);
  }
  ASSERT_FALSE(blocks.empty());
  for (void* address : blocks) allocator.release(address, block, hal::MemoryKind::Device);
  void* again = allocator.allocate(block, hal::MemoryKind::Device);
  ASSERT_TRUE(again);
  allocator.release(again, block, hal::MemoryKind::Device);
}

TEST(CpuThreadPool, RunsEachIndexOnceForCallersThatCompete) {
  constexpr int kCallers = 4, kRounds = 2000;
  std::vector<std::atomic<int>> runs(7);
  auto call = [&] {
    for (int round = 0; round < kRounds; round++)
      shareOut(runs.size(), 3, [&](uint32_t index) { runs[index]++; });
  };
  std::vector<std::thread> callers;
  callers.reserve(kCallers);
  for (int i = 0; i < kCallers; i++) callers.emplace_back(call);
  for (std::thread& caller : callers) caller.join();
  for (const std::atomic<int>& count : runs) EXPECT_EQ(count, kCallers * kRounds);
}

}  // namespace
}  // namespace ferry::backends::cpu
