// Kernels written as for CUDA. On cpu their teams become loops at -O2, and fibers at -O0.
// FLAGS: -O0
// FLAGS: -O2
// ARCHS: cpu,sim
// DEVICES: cpu sim:h100
// ENV: OMP_NUM_THREADS=3
#include <assert.h>

#include "../check.h"

enum { kTeams = 5, kWidth = 64, kAll = kTeams * kWidth, kTile = 8 };

static int in[kAll], out[kAll];

static void a_tree_reduction(int width) {
#pragma omp target teams num_teams(kTeams) thread_limit(width) map(to : in) map(from : out)
  {
    int part[kWidth];
#pragma omp parallel
    {
      int t = omp_get_thread_num(), team = omp_get_team_num();
      part[t] = in[team * kWidth + t];
      for (unsigned half = omp_get_num_threads() / 2; half; half >>= 1) {
#pragma omp barrier
        if (t < half) part[t] += part[t + half];
      }
      if (t == 0) out[team] = part[0];
    }
  }
  for (int team = 0; team < kTeams; team++) {
    int sum = 0;
    for (int t = 0; t < width; t++) sum += in[team * kWidth + t];
    CHECK(out[team] == sum);
  }
}

// Each step of these has other threads, whose numbers are known when the kernel is built.
static void trees_of_a_fixed_size(void) {
#pragma omp target teams num_teams(kTeams) thread_limit(kWidth) map(to : in) map(from : out)
  {
    int spaced[kWidth], packed[kWidth], scan[kWidth];
#pragma omp parallel num_threads(kWidth)
    {
      int t = omp_get_thread_num(), i = omp_get_team_num() * kWidth + t;
      spaced[t] = packed[t] = scan[t] = in[i];
      for (int step = 1; step < kWidth; step *= 2) {
#pragma omp barrier
        if ((t + 1) % (2 * step) == 0) spaced[t] += spaced[t - step];
      }
      for (int step = 1; step < kWidth; step *= 2) {
#pragma omp barrier
        int at = 2 * step * t;
        if (at < kWidth) packed[at] += packed[at + step];
      }
      for (int step = 1; step < kWidth; step *= 2) {
        int before = t >= step ? scan[t - step] : 0;
#pragma omp barrier
        scan[t] += before;
#pragma omp barrier
      }
      out[i] = scan[t] + spaced[kWidth - 1] - packed[0];
#pragma omp barrier
      if (t % 16 == 3) out[i] += 1000;
#pragma omp barrier
      if (t * t % 7 == 2) out[i] += 2000;
#pragma omp barrier
      if (t * t == 49) out[i] += 4000;
    }
  }
  for (int i = 0, sum = 0; i < kAll; i++) {
    int t = i % kWidth;
    sum = (t == 0 ? 0 : sum) + in[i];
    CHECK(out[i] == sum + 1000 * (t % 16 == 3) + 2000 * (t * t % 7 == 2) + 4000 * (t == 7));
  }
}

static void only_some_threads_pass_a_test(int n, int first) {
  for (int i = 0; i < kAll; i++) out[i] = 0;
#pragma omp target teams num_teams(kTeams) thread_limit(kWidth) map(tofrom : out)
#pragma omp parallel
  {
    int t = omp_get_thread_num(), i = omp_get_team_num() * kWidth + t;
    if (i < n) {
      out[i] += 1;
      if (t > first && i % 3 != 0) out[i] += 2;
      out[i] += 4;
    }
    if (first >= t - 3) out[i] += 8;
    if (i == n) out[i] += 16;
    if ((unsigned)(t - first) < 4) out[i] += 32;
    if (t < (size_t)first) out[i] += 64;
  }
  for (int i = 0; i < kAll; i++) {
    int t = i % kWidth;
    CHECK(out[i] == (i < n) * (5 + 2 * (t > first && i % 3 != 0)) + 8 * (first >= t - 3) +
                        16 * (i == n) + 32 * ((unsigned)(t - first) < 4) +
                        64 * (t < (size_t)first));
  }
}

static void a_product_of_tiles(void) {
  enum { kSide = 2 * kTile };
#pragma omp target teams num_teams(4) thread_limit(kTile* kTile) map(to : in) map(from : out)
  {
    int left[kTile][kTile], right[kTile][kTile];
#pragma omp parallel num_threads(kTile* kTile)
    {
      size_t t = omp_get_thread_num();
      int r = t / kTile, s = t & (kTile - 1), sum = 0;
      int row = omp_get_team_num() / 2 * kTile + r, column = omp_get_team_num() % 2 * kTile + s;
      for (int step = 0; step < kSide; step += kTile) {
        left[r][s] = in[row * kSide + step + s], right[r][s] = in[(step + r) * kSide + column];
#pragma omp barrier
        for (int k = 0; k < kTile; k++) sum += left[r][k] * right[k][s];
#pragma omp barrier
      }
      out[row * kSide + column] = sum;
    }
  }
  for (int i = 0; i < kSide * kSide; i++) {
    int sum = 0;
    for (int k = 0; k < kSide; k++) sum += in[i / kSide * kSide + k] * in[k * kSide + i % kSide];
    CHECK(out[i] == sum);
  }
}

__attribute__((noinline)) static int from_neighbour(int* restrict shared, int value) {
  int t = omp_get_thread_num();
  shared[t] = value;
#pragma omp barrier
  value = shared[(t + 1) % omp_get_num_threads()];
#pragma omp barrier
  return value;
}

// Two values that swap, a flag and an array with a varying subscript all outlive barriers.
static void threads_keep_their_own_values(int rounds) {
#pragma omp target teams num_teams(kTeams) thread_limit(kWidth) map(to : in) map(from : out)
  {
    int shared[kWidth];
#pragma omp parallel
    {
      int i = omp_get_team_num() * kWidth + omp_get_thread_num();
      int one = in[i], other = -i, seen[7] = {0};
      _Bool odd = in[i] & 1;
      assert(rounds < 100);
      for (int round = 0; round < rounds; round++) {
        seen[(i + round) % 7] += from_neighbour(shared, i);
        int swapped = one;
        one = other, other = swapped;
      }
      out[i] = odd ? one - 2 * other : seen[i % 7];
    }
  }
  for (int i = 0; i < kAll; i++) {
    int neighbour = i / kWidth * kWidth + (i + 1) % kWidth;
    int swapped = rounds % 2 ? -i - 2 * in[i] : in[i] + 2 * i;
    CHECK(out[i] == (in[i] & 1 ? swapped : (rounds + 6) / 7 * neighbour));
  }
}

// Nothing in the code says that all threads make the same number of trips.
static void barriers_in_loops_that_only_seem_to_differ(int n) {
  int rounds[kTeams];
#pragma omp target teams num_teams(kTeams) thread_limit(kWidth) map(from : rounds)
  {
    int shared[kWidth], left;
#pragma omp parallel
    {
      int t = omp_get_thread_num(), count = 0;
      for (int i = t; i < n; i += kWidth) count += from_neighbour(shared, 1);
      if (t == kWidth - 1) left = omp_get_team_num() + 1;
      do {
#pragma omp barrier
        if (t == 3) left--;
#pragma omp barrier
        count++;
      } while (left > 0);
      if (t == 7) rounds[omp_get_team_num()] = count;
    }
  }
  for (int team = 0; team < kTeams; team++) CHECK(rounds[team] == n / kWidth + team + 1);
}

static void threads_stride_through_an_array(int n) {
  int odd[kTeams];
#pragma omp target teams num_teams(kTeams) thread_limit(16) map(to : in) map(from : out, odd)
  {
    int counts[2] = {0, 0};
#pragma omp parallel
    {
      int first = omp_get_team_num() * 16 + omp_get_thread_num(), sum = 0;
      for (size_t i = first; i < n; i += kTeams * 16) {
        sum = 2 * sum + in[i];
#pragma omp atomic
        counts[in[i] % 2]++;
      }
      out[first] = sum;
    }
    odd[omp_get_team_num()] = counts[1];
  }
  for (int first = 0; first < kTeams * 16; first++) {
    int sum = 0;
    for (int i = first; i < n; i += kTeams * 16)
      sum = 2 * sum + in[i], odd[first / 16] -= in[i] % 2;
    CHECK(out[first] == sum);
  }
  for (int team = 0; team < kTeams; team++) CHECK(odd[team] == 0);
}

static void constructs_among_the_barriers(int n) {
  int total = 0, tickets = 0, last[kTeams], owners[kTeams][150];
#pragma omp target teams num_teams(kTeams) thread_limit(kWidth) reduction(+ : total) \
    map(tofrom : tickets) map(from : last, owners, out)
  {
    int team = omp_get_team_num(), base, entered = 0, i;
#pragma omp parallel reduction(+ : total)
    {
#pragma omp single
      base = 1000;
#pragma omp for schedule(static, 2) lastprivate(i)
      for (i = 0; i < n; i++) owners[team][i] = base + omp_get_thread_num();
#pragma omp for
      for (int k = 0; k < n; k++) total += owners[team][n - 1 - k] >= base;
#pragma omp critical
      {
        if (omp_get_thread_num() == 0) entered += 1000;
        entered++;
      }
      int ticket;
#pragma omp atomic capture
      ticket = tickets++;
      out[ticket] = 1;
    }
    last[team] = i + entered;
  }
  CHECK(total == kTeams * n && tickets == kAll);
  for (int i = 0; i < kAll; i++) CHECK(out[i] == 1);
  for (int team = 0; team < kTeams; team++) {
    CHECK(last[team] == n + 1000 + kWidth);
    for (int i = 0; i < n; i++) CHECK(owners[team][i] == 1000 + i / 2 % kWidth);
  }
}

int main(void) {
  for (int i = 0; i < kAll; i++) in[i] = i * 37 % 101;
  a_tree_reduction(kWidth), a_tree_reduction(8), a_tree_reduction(1);
  only_some_threads_pass_a_test(kAll - 9, 5), only_some_threads_pass_a_test(70, -2);
  only_some_threads_pass_a_test(-1, 1000);
  trees_of_a_fixed_size();
  a_product_of_tiles();
  threads_keep_their_own_values(0), threads_keep_their_own_values(9);
  barriers_in_loops_that_only_seem_to_differ(3 * kWidth);
  threads_stride_through_an_array(kAll - 27), threads_stride_through_an_array(5);
  constructs_among_the_barriers(150), constructs_among_the_barriers(3);
}
