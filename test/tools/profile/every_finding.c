// Each line that ends in a FINDS comment wastes something; no other line does.
#include <stdlib.h>

enum { N = 1 << 17 };

static double* array(double value) {
  double* made = aligned_alloc(256, N * sizeof *made);
  for (int i = 0; i < N; i++) made[i] = value + i;
  return made;
}

// clang-format off
int main(void) {
  double *in = array(1), *out = array(2), *spare = array(3), *state = array(4), *sent = array(5);

#pragma omp target teams loop map(tofrom : in[:N]) map(from : out[:N])  // FINDS round-trip in
  for (int i = 0; i < N; i++) out[i] = 2 * in[i];

#pragma omp target enter data map(alloc : spare[:N])  // FINDS unused-allocation spare
#pragma omp target enter data map(to : state[:N])
#pragma omp target enter data map(to : sent[:N])  // FINDS unused-transfer sent
  sent[0] = 7;
#pragma omp target update to(sent[:N])
#pragma omp target teams loop
  for (int i = 0; i < N; i++) state[i] += sent[i];
#pragma omp target update from(state[:N])
#pragma omp target update to(state[:N])  // FINDS round-trip state

  // Sending the same bytes again is needed here, since the device has changed its copy.
  for (int repeat = 0; repeat < 2; repeat++) {
    for (int i = 0; i < N; i++) state[i] = 0;
#pragma omp target update to(state[:N])
#pragma omp target teams loop
    for (int i = 0; i < N; i++) state[i] += 1;
#pragma omp target update from(state[:N])
  }

#pragma omp target teams loop  // FINDS too-few-iterations
  for (int i = 0; i < 100; i++) state[i] += 1;
#pragma omp target teams distribute parallel for num_teams(2)  // FINDS low-occupancy
  for (int i = 0; i < N; i++) state[i] += 1;
#pragma omp target teams distribute parallel for thread_limit(16)  // FINDS low-occupancy
  for (int i = 0; i < N; i++) state[i] += 1;
#pragma omp target exit data map(delete : spare[:N], state[:N], sent[:N])
  return out[1] != 4;
}
