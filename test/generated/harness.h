// What each generated program shares. A region writes `out` on the device and `seen` on the host.
#pragma once

#include <stdint.h>
#include <string.h>

#include "../programs/check.h"

typedef uint64_t u64;
typedef void Region(u64* out, u64* seen);

enum { SEEN = 16 };

#pragma omp begin declare target
static inline u64 mix(u64 hash, u64 value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ hash >> 29;
}

// A parallel region that its caller's compiler cannot see. The host runs it serially.
__attribute__((noinline)) static u64 in_parallel(u64 value, int trips) {
  u64 sum = 0;
#pragma omp parallel for reduction(+ : sum) if (!omp_is_initial_device())
  for (int i = 0; i < trips; i++) sum += mix(value, i);
  return sum;
}
#pragma omp end declare target

// Hides a value from the optimiser.
static inline u64 unknown(volatile u64 value) { return value; }

static long only_seed = -1;
static int compared, wrong;

static void start(int argc, char** argv) {
  check_offloading();
  if (argc > 1) only_seed = atol(argv[1]);
}

static int differ(long seed, const char* name, const u64* got, const u64* expected, int count) {
  for (int i = 0; i < count; i++) {
    if (got[i] == expected[i]) continue;
    fprintf(stderr, "seed %ld: %s[%d] is %#lx, not %#lx\n", seed, name, i, got[i], expected[i]);
    return 1;
  }
  return 0;
}

static void compare(long seed, Region* offloaded, Region* serial) {
  if (only_seed >= 0 && seed != only_seed) return;
  static u64 out[SLOTS], serial_out[SLOTS];
  u64 seen[SEEN] = {0}, serial_seen[SEEN] = {0};
  memset(out, 0, sizeof out);
  memset(serial_out, 0, sizeof serial_out);
  serial(serial_out, serial_seen);
#pragma omp target data map(tofrom : out)
  offloaded(out, seen);
  compared++;
  wrong +=
      differ(seed, "out", out, serial_out, SLOTS) | differ(seed, "seen", seen, serial_seen, SEEN);
}

static int finish(void) {
  printf("%d of %d regions gave their serial result\n", compared - wrong, compared);
  return wrong != 0 || compared == 0;
}
