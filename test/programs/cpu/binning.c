// Loops that turn reals into subscripts of a reduced array give their serial result.
// ARCHS: cpu
// DEVICES: cpu
// ENV: OMP_NUM_THREADS=3
#include <math.h>
#include <sys/mman.h>

#include "../check.h"

enum { BINS = 64, MOST = 1 << 17 };

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
#define SAME_AS_SERIAL(name, type, ...)                                                  \
  static void name(int n, const double* x, double low, double width) {                   \
    type got[BINS] = {0}, wanted[BINS] = {0}, *bins = got;                               \
    long total = 0;                                                                      \
    PRAGMA(omp target teams distribute parallel for reduction(+ : bins[0 : BINS], total)           \
           is_device_ptr(x))                                                             \
    for (int i = 0; i < n; i++) {                                                        \
      __VA_ARGS__;                                                                       \
    }                                                                                    \
    bins = wanted;                                                                       \
    total = -total;                                                                      \
    for (int i = 0; i < n; i++) {                                                        \
      __VA_ARGS__;                                                                       \
    }                                                                                    \
    for (int k = 0; k < BINS; k++) CHECK(got[k] == wanted[k]);                           \
    CHECK(total == 0);                                                                   \
  }

SAME_AS_SERIAL(plain, long, bins[(int)x[i]]++)
SAME_AS_SERIAL(clamped, int, int k = (x[i] - low) / width; k = k < 0 ? 0 : k;
               bins[k < BINS ? k : BINS - 1]++)
SAME_AS_SERIAL(negative, short, bins[(int)-x[i] + BINS - 1]++)
SAME_AS_SERIAL(guarded, int, int k = (x[i] - low) * 3; if (k >= 0 && k < BINS) bins[k]++)
SAME_AS_SERIAL(weighted, double, bins[(unsigned)(float)x[i]] += x[i]; total += i)
SAME_AS_SERIAL(two_subscripts, int, bins[(int)(x[i] / 8) * 8 + (int)(x[i] * 0.0625)]++)
SAME_AS_SERIAL(two_updates, long, bins[(int)(x[i] / 2)] += 3; bins[(int)(i * 0x1p-11)] -= i)
SAME_AS_SERIAL(tests_the_real, int, double t = x[i] * width - low;
               if (t >= 0 && t < BINS) bins[(int)t]++)
// Some of the input is a NaN or out of an int's range.
SAME_AS_SERIAL(skips_wild_values, int, if (x[i] >= low && x[i] < BINS) bins[(int)(x[i] - low)]++)

int main(void) {
  // The cpu device can read the host's memory. The input ends where it can read no further.
  size_t bytes = MOST * sizeof(double);
  double* start = mmap(NULL, 2 * bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(start != MAP_FAILED && mprotect(start + MOST, bytes, PROT_NONE) == 0);
  static const int kSizes[] = {0, 1, 7, 8, 9, 15, 16, 17, 24, 31, 1000, MOST - 3, MOST};
  for (size_t size = 0; size < sizeof kSizes / sizeof *kSizes; size++) {
    int n = kSizes[size];
    double* x = start + MOST - n;
    // Runs of equal values put several lanes in one bin.
    for (int i = 0; i < n; i++) x[i] = (i / 3 * 37 % (4 * BINS)) * 0.25;
    plain(n, x, 0, 1);
    clamped(n, x, 10, 0.5);
    negative(n, x, 0, 1);
    guarded(n, x, 20, 1);
    weighted(n, x, 0, 1);
    two_subscripts(n, x, 0, 1);
    two_updates(n, x, 0, 1);
    tests_the_real(n, x, 9, 1.5);
    for (int i = 0; i < n; i += 3) x[i] = i % 2 ? NAN : 1e300;
    skips_wild_values(n, x, 2, 1);
  }
}
