#include <gtest/gtest.h>

#include <array>
#include <map>
#include <random>

#include "fake_device.h"
#include "runtime/core/devices/pool.h"
#include "runtime/core/devices/staging.h"

namespace ferry::runtime::memory_test {

constexpr size_t kMiB = 1 << 20;

TEST(Pool, BlocksAreAlignedAndDisjoint) {
  fake::Device device(true, 1024 * kMiB);
  Pool pool(device);
  std::mt19937 random(1);
  std::map<mapping::Address, size_t> live;
  for (int step = 0; step < 3000; step++) {
    size_t bytes = 1 + random() % (size_t{2} << random() % 20);
    auto [block, is_new] = live.emplace(pool.allocate(bytes), bytes);
    ASSERT_TRUE(is_new && block->first != 0 && block->first % 256 == 0);
    ASSERT_TRUE(block == live.begin() ||
                std::prev(block)->first + std::prev(block)->second <= block->first);
    ASSERT_TRUE(std::next(block) == live.end() || block->first + bytes <= std::next(block)->first);
    if (live.size() > 50) {
      auto victim = std::next(live.begin(), random() % live.size());
      pool.release(victim->first, victim->second);
      live.erase(victim);
    }
    if (step % 500 == 0) pool.trim();
  }
  for (auto [block, bytes] : live) pool.release(block, bytes);
  pool.trim();
  EXPECT_EQ(device.used, 0U);
}

TEST(Pool, RepeatedSizesDoNotReachTheDriver) {
  fake::Device device(true, 64 * kMiB);
  Pool pool(device);
  for (int round = 0; round < 10; round++)
    for (size_t bytes : {size_t{8}, size_t{5000}, 3 * kMiB})
      pool.release(pool.allocate(bytes), bytes);
  EXPECT_EQ(device.allocations, 2U);
}

TEST(Pool, GivesMemoryBackBeforeItFails) {
  fake::Device device(true, 16 * kMiB);
  Pool pool(device);
  pool.release(pool.allocate(100), 100);
  pool.release(pool.allocate(3 * kMiB), 3 * kMiB);
  mapping::Address all = pool.allocate(16 * kMiB);
  EXPECT_NE(all, 0U);
  EXPECT_EQ(pool.allocate(1), 0U);
  pool.release(all, 16 * kMiB);
}

TEST(Staging, NeighbouringSmallCopiesBecomeOneEachWay) {
  fake::Device device(false, 64 * kMiB);
  fake::Queue queue(false);
  Pool pool(device);
  Staging staging(device, queue);
  std::array<std::array<long, 5>, 20> rows{};
  mapping::Plan in;
  for (auto& row : rows) {
    row.fill(&row - rows.data() + 1);
    mapping::Address block = pool.allocate(sizeof row);
    in.to_device.push_back({reinterpret_cast<mapping::Address>(&row), block, sizeof row, nullptr,
                            block, sizeof row, true});
  }
  in.pointers.push_back({in.to_device[3], 77});
  in.pointers[0].where.bytes = sizeof(mapping::Address);
  auto expected = rows;
  expected[3][0] = 77;
  staging.enqueue(in);
  rows = {};
  staging.enqueue({.to_host = in.to_device});
  staging.finish();
  EXPECT_EQ(rows, expected);
  EXPECT_EQ(queue.copies, 2U);
  for (const mapping::Copy& copy : in.to_device) pool.release(copy.device, copy.bytes);
}

}  // namespace ferry::runtime::memory_test
