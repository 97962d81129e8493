// The contract's rules for devices and their memory.
#include <algorithm>
#include <cstring>

#include "runtime/backend-contract/rig.h"

namespace ferry::test {
namespace {

using enum hal::Direction;
using enum hal::MemoryKind;

TEST_P(Contract, DescribesEachDevice) {
  const hal::DeviceInfo& info = device().info();
  EXPECT_THAT(GetParam(), testing::StartsWith(info.backend));
  EXPECT_NE(info.name, "");
  EXPECT_NE(info.uid, "");
  EXPECT_GT(info.memory_bytes, 1 << 20);
  EXPECT_GE(info.max_threads_per_team, info.arch.lanes());
  for (size_t other = 1; other < found_.devices.size(); other++)
    EXPECT_NE(device(other).info().uid, info.uid);
}

TEST_P(Contract, TakesOnlyImagesOfItsOwnKind) {
  const abi::Arch& own = device().info().arch;
  EXPECT_GT(device().fit(own), 0);
  for (const char* name : {"cpu", "sim-nvidia", "sim-amd", "sm_80", "gfx942"}) {
    abi::Arch arch = abi::parseArch(name);
    if (arch.isa != own.isa || arch.simulated != own.simulated) EXPECT_EQ(device().fit(arch), 0);
  }
}

TEST_P(Contract, AlignsEveryKindOfMemory) {
  for (hal::MemoryKind kind : {Device, Pinned, FineGrained, Managed})
    for (size_t words : {1, 3, 1000})
      EXPECT_EQ(word(allocate(words, kind)) % hal::kAllocationAlignment, 0);
}

TEST_P(Contract, ReturnsNullWhenMemoryIsExhaustedAndGoesOn) {
  EXPECT_EQ(device().allocator().allocate(size_t{1} << 50, Device), nullptr);
  EXPECT_EQ(download(upload({5}), 1), Words{5});
}

TEST_P(Contract, CopiesPageableMemoryOfAnySize) {
  for (size_t words : {1, 1000, (5 << 17) + 3})
    EXPECT_TRUE(download(upload(pattern(words)), words) == pattern(words)) << words;
}

TEST_P(Contract, CopiesOnlyTheBytesNamed) {
  uint64_t* memory = upload({0, 0});
  const char text[] = "abc";
  queue().copy(reinterpret_cast<char*>(memory) + 7, text, 2, HostToDevice);
  queue().copy(memory, text, 0, HostToDevice);
  EXPECT_EQ(download(memory, 2), (Words{uint64_t{'a'} << 56, 'b'}));
}

TEST_P(Contract, FillsOnlyTheBytesNamed) {
  for (auto [start, bytes] : {std::pair{0, 64}, {1, 2}, {3, 50}, {4, 7}, {9, 0}}) {
    Words expected = pattern(8);
    uint64_t* memory = upload(expected);
    queue().fill(reinterpret_cast<char*>(memory) + start, 0xa5, bytes);
    std::memset(reinterpret_cast<char*>(expected.data()) + start, 0xa5, bytes);
    EXPECT_EQ(download(memory, 8), expected) << start << "+" << bytes;
  }
}

TEST_P(Contract, CopiesPinnedMemory) {
  uint64_t *from = allocate(100, Pinned), *to = allocate(100, Pinned), *between = allocate(100);
  std::ranges::copy(pattern(100), from);
  queue().copy(between, from, 800, HostToDevice);
  queue().copy(to, between, 800, DeviceToHost);
  queue().synchronize();
  EXPECT_EQ(Words(to, to + 100), pattern(100));
}

TEST_P(Contract, CopiesMemoryThatWasPinnedLater) {
  Words host = pattern(2000);
  device().allocator().pin(host.data(), 8 * host.size());
  uint64_t* memory = allocate(1000);
  queue().copy(memory, &host[1000], 8000, HostToDevice);
  queue().copy(host.data(), memory, 8000, DeviceToHost);
  queue().synchronize();
  device().allocator().unpin(host.data(), 8 * host.size());
  EXPECT_TRUE(std::equal(&host[0], &host[1000], &host[1000]));
}

TEST_P(Contract, CopiesWithinADevice) {
  uint64_t* to = allocate(100);
  queue().copy(to, upload(pattern(100)), 800, DeviceToDevice);
  EXPECT_EQ(download(to, 100), pattern(100));
}

TEST_P(Contract, CopiesToAndFromAnotherDevice) {
  if (found_.devices.size() < 2) GTEST_SKIP() << "this machine has one such device";
  uint64_t *there = allocate(100, Device, 1), *back = allocate(100);
  queue().copy(there, upload(pattern(100)), 800, DeviceToDevice);
  queue().copy(back, there, 800, DeviceToDevice);
  EXPECT_EQ(download(back, 100), pattern(100));
}

TEST_P(Contract, AdviceLeavesHostMemoryAsItIs) {
  Words host = pattern(3000);
  device().allocator().prefault(host.data(), 8 * host.size());
  device().allocator().prepareUnifiedMap(host.data(), 8 * host.size());
  device().allocator().prepareUnifiedMap(host.data(), 8);
  EXPECT_EQ(host, pattern(3000));
}

}  // namespace
}  // namespace ferry::test
