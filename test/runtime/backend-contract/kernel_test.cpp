// The contract's rules for modules and launches.
#include <atomic>
#include <cstdlib>
#include <thread>

#include "runtime/backend-contract/rig.h"

namespace ferry::test {
namespace {

using enum hal::MemoryKind;

TEST_P(Contract, PassesWholeWordsInOrder) {
  uint64_t* out = allocate(2);
  launch(queue(), kernel("store_words"), {word(out), 0x8000000000000001, 0x123456789abcdef0});
  EXPECT_EQ(download(out, 2), (Words{0x8000000000000001, 0x123456789abcdef0}));
}

TEST_P(Contract, RunsEachIterationOnceWhateverIsRequested) {
  Words expected = pattern(kCount);
  uint64_t* values = upload(expected);
  for (uint32_t threads : {0, 1, 33, 1 << 20}) {
    hal::LaunchRequest request{.threads = threads, .trip_count = kCount};
    EXPECT_LE(kernel("double_and_add").shape(request).threads,
              device().info().max_threads_per_team);
    launch(queue(), kernel("double_and_add"), {word(values), threads}, request);
    for (uint64_t& value : expected) value = 2 * value + threads;
  }
  EXPECT_TRUE(download(values, kCount) == expected);
}

TEST_P(Contract, GivesARecursiveKernelAStack) {
  uint64_t* value = upload({15});
  launch(queue(), kernel("recurse"), {word(value)});
  EXPECT_EQ(download(value, 1), Words{610});
}

TEST_P(Contract, KernelsReachEveryKindOfHostMemory) {
  for (hal::MemoryKind kind : {Pinned, FineGrained, Managed}) {
    uint64_t* number = allocate(1, kind);
    *number = 10;
    launch(queue(), kernel("append_digit"), {word(number), 2});
    queue().synchronize();
    EXPECT_EQ(*number, 32);
  }
}

TEST_P(Contract, ARunningKernelAndTheHostShareFineGrainedMemory) {
  auto* flags = reinterpret_cast<int*>(allocate(1, FineGrained));
  flags[0] = flags[1] = 0;
  std::jthread host([&] {
    while (std::atomic_ref(flags[0]).load() == 0) std::this_thread::yield();
    std::atomic_ref(flags[1]).store(1);
  });
  launch(queue(), kernel("shake_hands"), {word(flags)});
  queue().synchronize();
  EXPECT_EQ(std::atomic_ref(flags[1]).load(), 1);
}

TEST_P(Contract, FindsVariablesByName) {
  std::optional<hal::Symbol> counter = module().variable("counter");
  ASSERT_TRUE(counter);
  EXPECT_EQ(counter->bytes, 8);
  EXPECT_EQ(download(counter->address, 1), Words{7});
  EXPECT_FALSE(module().variable("no_such_variable"));
}

TEST_P(Contract, EachModuleHasItsOwnVariables) {
  auto second = device().load(image());
  uint64_t start = 100;
  queue().copy(second->variable("counter")->address, &start, 8, hal::Direction::HostToDevice);
  launch(queue(), kernel("count_up", second.get()), {});
  EXPECT_EQ(download(second->variable("counter")->address, 1), Words{101});
  EXPECT_EQ(download(module().variable("counter")->address, 1), Words{7});
}

// A fault leaves a GPU useless to its process, so each of these has one of its own.
template <typename Work>
void exitWithErrorOf(Work work) {
  try {
    work();
  } catch (const Error& error) {
    printError(error);
    std::_Exit(1);
  }
}

TEST_P(Contract, BlamesATrapOnItsKernel) {
  if (!device().info().arch.isGpu()) GTEST_SKIP() << "on the cpu a trap is the process's signal";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exitWithErrorOf([&] {
                launch(queue(), kernel("count_up"), {});
                queue().synchronize();
                launch(queue(), kernel("trap"), {});
                queue().synchronize();
              }),
              testing::ExitedWithCode(1), "kernels.c:5[12](:[0-9]+)?: error: ");
}

TEST_P(Contract, BlamesABadAddressOnItsKernel) {
  if (!device().info().arch.isGpu()) GTEST_SKIP() << "on the cpu it is the process's signal";
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(exitWithErrorOf([&] {
                launch(queue(), kernel("append_digit"), {8, 1});
                queue().synchronize();
              }),
              testing::ExitedWithCode(1), "kernels.c:2[4-5](:[0-9]+)?: error: ");
}

}  // namespace
}  // namespace ferry::test
