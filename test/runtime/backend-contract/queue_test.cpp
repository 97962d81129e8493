// The contract's rules for the order of operations.
#include <thread>

#include "runtime/backend-contract/rig.h"
#include "support/clock.h"

namespace ferry::test {
namespace {

using enum hal::Direction;
using enum hal::MemoryKind;

// More operations than any ring of packets, signals or arguments holds.
TEST_P(Contract, KeepsALongChainOfKernelsAndCopiesInOrder) {
  uint64_t *here = upload({1}), *there = allocate(1);
  uint64_t expected = 1;
  for (uint64_t digit = 0; digit < 1100; digit++) {
    launch(queue(), kernel("append_digit"), {word(here), digit});
    expected = expected * 3 + digit;
    if (digit % 7 != 0) continue;
    queue().copy(there, here, 8, DeviceToDevice);
    std::swap(here, there);
  }
  EXPECT_EQ(download(here, 1), Words{expected});
}

TEST_P(Contract, OrdersAFillAfterAKernel) {
  uint64_t* memory = allocate(2);
  launch(queue(), kernel("store_words"), {word(memory), 3, 4});
  queue().fill(memory, 0, 8);
  EXPECT_EQ(download(memory, 2), (Words{0, 4}));
}

TEST_P(Contract, ScattersRowsInOrderAndLeavesTheGaps) {
  uint64_t *packed = allocate(3, Pinned), *memory = upload({0, 0, 0, 0, 0, 0});
  std::ranges::copy(Words{1, 2, 0x0807}, packed);
  launch(queue(), kernel("store_words"), {word(memory), 5, 6});
  queue().scatter(memory, packed, {.count = 2, .bytes = 8, .pitch = 24});
  queue().scatter(&memory[5], &packed[2], {.count = 2, .bytes = 1, .pitch = 3});
  EXPECT_EQ(download(memory, 6), (Words{1, 6, 0, 2, 0, 0x08000007}));
}

TEST_P(Contract, AnEventThatWasNeverRecordedIsDone) {
  auto event = device().createEvent();
  EXPECT_TRUE(event->done());
  event->wait();
  queue().waitFor(*event);
  queue().synchronize();
}

TEST_P(Contract, AnEventIsDoneOnlyAfterTheWorkBeforeIt) {
  uint64_t *pinned = allocate(2, Pinned), *memory = upload({8, 9});
  auto event = device().createEvent();
  queue().copy(&pinned[0], &memory[0], 8, DeviceToHost);
  queue().record(*event);
  event->wait();
  EXPECT_EQ(pinned[0], 8);
  queue().copy(&pinned[1], &memory[1], 8, DeviceToHost);
  queue().record(*event);
  while (!event->done()) std::this_thread::yield();
  EXPECT_EQ(pinned[1], 9);
}

TEST_P(Contract, AnEventOrdersTwoQueues) {
  uint64_t* number = upload({1});
  auto other = device().createQueue();
  auto event = device().createEvent();
  uint64_t expected = 1;
  hal::Queue *first = &queue(), *second = other.get();
  for (uint64_t digit = 0; digit < 300; digit++) {
    launch(*first, kernel("append_digit"), {word(number), digit});
    expected = expected * 3 + digit;
    first->record(*event);
    second->waitFor(*event);
    std::swap(first, second);
  }
  EXPECT_EQ(download(number, 1), Words{expected});
}

TEST_P(Contract, AnEventOrdersQueuesOfTwoDevices) {
  if (found_.devices.size() < 2) GTEST_SKIP() << "this machine has one such device";
  uint64_t *here = upload({0, 0}), *there = allocate(2, Device, 1), *pinned = allocate(2, Pinned);
  auto other = device(1).createQueue();
  auto event = device().createEvent();
  launch(queue(), kernel("store_words"), {word(here), 3, 4});
  queue().record(*event);
  other->waitFor(*event);
  other->copy(there, here, 16, DeviceToDevice);
  other->copy(pinned, there, 16, DeviceToHost);
  other->synchronize();
  EXPECT_EQ(Words(pinned, pinned + 2), (Words{3, 4}));
}

TEST_P(Contract, TimesOperationsOnTheHostsClock) {
  // The two clocks are matched by reading one after the other.
  constexpr uint64_t kSlack = 100'000'000;
  uint64_t *values = upload(pattern(kCount)), *pinned = allocate(kCount, Pinned);
  hal::Kernel& loop = kernel("double_and_add");
  uint64_t before = monotonicNanoseconds();
  queue().timed([&] { launch(queue(), loop, {word(values), 1}, {.trip_count = kCount}); });
  // More copies than a back end keeps signals for.
  queue().timed([&] {
    for (int copy = 0; copy < 200; copy++) queue().copy(pinned, values, 8 * kCount, DeviceToHost);
  });
  queue().synchronize();
  std::vector<hal::Interval> times;
  queue().takeTimes(times);
  queue().takeTimes(times);
  ASSERT_EQ(times.size(), 2);
  EXPECT_EQ(pinned[5], 2 * pattern(6)[5] + 1);
  for (hal::Interval interval : times) {
    EXPECT_GE(interval.start + kSlack, before);
    EXPECT_LT(interval.start, interval.end);
    EXPECT_LE(interval.end, monotonicNanoseconds() + kSlack);
  }
}

// More threads than a GPU has hardware queues.
TEST_P(Contract, ServesManyThreadsAtOnce) {
  module();
  std::vector<std::jthread> threads;
  threads.reserve(12);
  for (uint64_t id = 0; id < 12; id++)
    threads.emplace_back([this, id] {
      auto own = device().createQueue();
      void* memory = device().allocator().allocate(16, Device);
      for (uint64_t round = 0; round < 5; round++) {
        Words seen(2);
        launch(*own, kernel("store_words"), {word(memory), id, round});
        own->copy(seen.data(), memory, 16, DeviceToHost);
        own->synchronize();
        EXPECT_EQ(seen, (Words{id, round}));
      }
      device().allocator().release(memory, 16, Device);
    });
}

}  // namespace
}  // namespace ferry::test
