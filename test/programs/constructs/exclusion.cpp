// Critical sections, locks and atomics lose no update.
// SEEDS: 20
#include <cstdint>

#include "../check.h"

constexpr int kUpdates = 150;

// A barrier-free way to let another thread in between a read and a write.
#pragma omp declare target
static void slow_increment(int* counter, int* traffic) {
  int before = *counter;
#pragma omp atomic
  (*traffic)++;
#pragma omp flush
  *counter = before + 1;
}

struct Guard {
  explicit Guard(omp_lock_t* lock) : lock(lock) { omp_set_lock(lock); }
  ~Guard() { omp_unset_lock(lock); }
  omp_lock_t* lock;
};
#pragma omp end declare target

static void critical_sections_exclude() {
  int unnamed = 0, named = 0, traffic = 0;
#pragma omp target parallel for num_threads(70) map(unnamed, named, traffic)
  for (int i = 0; i < kUpdates; i++) {
#pragma omp critical
    slow_increment(&unnamed, &traffic);
    if (i % 3 == 0) {
#pragma omp critical(other) hint(omp_sync_hint_contended)
      slow_increment(&named, &traffic);
    }
  }
  CHECK(unnamed == kUpdates && named == kUpdates / 3);
}

static void locks_exclude() {
  int guarded = 0, polled = 0, nested = 0, depth = 0, traffic = 0;
#pragma omp target map(guarded, polled, nested, depth, traffic)
  {
    omp_lock_t lock;
    omp_nest_lock_t nest;
    omp_init_lock(&lock);
    omp_init_nest_lock(&nest);
#pragma omp parallel for num_threads(70)
    for (int i = 0; i < kUpdates; i++) {
      {
        Guard guard(&lock);
        if (i % 2 == 0) continue;
        slow_increment(&guarded, &traffic);
      }
      while (!omp_test_lock(&lock)) {
      }
      slow_increment(&polled, &traffic);
      omp_unset_lock(&lock);

      omp_set_nest_lock(&nest);
      omp_set_nest_lock(&nest);
      slow_increment(&nested, &traffic);
      omp_unset_nest_lock(&nest);
      omp_unset_nest_lock(&nest);
    }
    omp_test_nest_lock(&nest);
    depth = omp_test_nest_lock(&nest);
    omp_unset_nest_lock(&nest);
    omp_unset_nest_lock(&nest);
    omp_destroy_nest_lock(&nest);
    omp_destroy_lock(&lock);
  }
  CHECK(guarded == kUpdates / 2 && polled == kUpdates / 2 && nested == kUpdates / 2 && depth == 2);
}

template <typename T>
static void atomic_updates_of() {
  T sum = 0, flipped = 1;
#pragma omp target teams distribute parallel for map(sum, flipped)
  for (int i = 0; i < 101; i++) {
#pragma omp atomic
    sum += 1;
#pragma omp atomic
    flipped *= -1;
  }
  CHECK(sum == T(101) && flipped == T(-1));
}

static void atomic_capture_compare_read_and_write() {
  int next = 0, tickets[kUpdates] = {}, largest = 0, claimed = -1, winners = 0, torn = 0;
  double smallest = 1e9, flag = 1;
#pragma omp target teams distribute parallel for map(next, tickets, largest, smallest, claimed, \
                                                         winners, flag, torn)
  for (int i = 0; i < kUpdates; i++) {
    int ticket, won;
    double seen;
#pragma omp atomic capture seq_cst
    ticket = next++;
    tickets[ticket]++;
#pragma omp atomic compare
    largest = largest < i ? i : largest;
#pragma omp atomic compare
    if (smallest > i + 0.5) {
      smallest = i + 0.5;
    }
#pragma omp atomic compare capture
    {
      won = claimed == -1;
      if (won) {
        claimed = i;
      }
    }
#pragma omp atomic write release
    flag = -3;
#pragma omp atomic read acquire
    seen = flag;
#pragma omp atomic
    winners += won != 0;
#pragma omp atomic
    torn |= seen != -3;
  }
  for (int count : tickets) CHECK(count == 1);
  CHECK(largest == kUpdates - 1 && smallest == 0.5 && winners == 1 && torn == 0);
}

int main() {
  check_offloading();
  critical_sections_exclude();
  locks_exclude();
  atomic_updates_of<int8_t>();
  atomic_updates_of<int16_t>();
  atomic_updates_of<int64_t>();
  atomic_updates_of<float>();
  atomic_updates_of<double>();
  atomic_updates_of<_Complex float>();
  atomic_updates_of<_Complex double>();
  atomic_capture_compare_read_and_write();
}
