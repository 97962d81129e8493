// Each call of a vendor's library fails in turn. The doubles abort if that leaks anything.
#include <malloc.h>

#include "runtime/backend-contract/rig.h"
#include "runtime/backends/cuda/backend.h"
#include "runtime/backends/hsa/backend.h"

namespace ferry::test {
namespace {

class Failures : public Rig {
 protected:
  template <typename Discover>
  void failEachCall(Discover discover) {
    constexpr int kMoreThanAllCalls = 300;
    mallopt(M_MMAP_THRESHOLD, 8 * kCount);  // so that a copy which outlives its buffer crashes
    int errors = 0, last_error = 0;
    for (int call = 1; call <= kMoreThanAllCalls; call++) {
      set({{"DOUBLE_FAIL", std::to_string(call)}});
      try {
        use(discover());
        if (!found_.devices.empty()) useEverything();
      } catch (const Error&) {
        errors++;
        last_error = call;
      }
      set({{"DOUBLE_FAIL", "0"}});
      giveAllBack();
    }
    EXPECT_GT(errors, 20);
    EXPECT_LT(last_error, kMoreThanAllCalls / 2);
  }

 private:
  void useEverything() {
    Words words = pattern(kCount);
    uint64_t* values = upload(words);
    allocate(1, hal::MemoryKind::Pinned);
    std::unique_ptr<hal::Event> event = device().createEvent();
    queue().timed([&] {
      launch(queue(), kernel("double_and_add"), {word(values), 5}, {.trip_count = kCount});
    });
    queue().record(*event);
    event->wait();
    queue().synchronize();
    std::vector<hal::Interval> times;
    queue().takeTimes(times);
    EXPECT_EQ(download(values, kCount).back(), 2 * words.back() + 5);
  }
};

TEST_F(Failures, LeakNothingOnCuda) {
  failEachCall([] { return backends::cuda::discoverIn(cudaDouble(), {}); });
}

TEST_F(Failures, LeakNothingOnHsa) {
  failEachCall([] { return backends::hsa::discoverIn(hsaDouble(), {}); });
}

}  // namespace
}  // namespace ferry::test
