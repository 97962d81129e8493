// A thread may spin on memory that another warp, another team or the host will write.
// ARCHS: sim
// DEVICES: sim:h100 sim:mi300x
// FLAGS: -O2
// FLAGS: -O0
// SEEDS: 3
#include <pthread.h>

#include "../check.h"

void* llvm_omp_target_alloc_host(size_t bytes, int device);
void llvm_omp_target_free_host(void* address, int device);

#pragma omp begin declare target
static void wait_until(int* word, int value) {
  while (__atomic_load_n(word, __ATOMIC_ACQUIRE) != value) continue;
}

static void post(int* word, int value) { __atomic_store_n(word, value, __ATOMIC_RELEASE); }
#pragma omp end declare target

static void first_warp_waits_for_the_last(void) {
  int turn = 0;
#pragma omp target parallel num_threads(128) thread_limit(128) map(tofrom : turn)
  {
    if (omp_get_thread_num() == 0) wait_until(&turn, 1), post(&turn, 2);
    if (omp_get_thread_num() == 127) post(&turn, 1);
  }
  CHECK(turn == 2);
}

static void teams_take_turns_from_last_to_first(void) {
  enum { TEAMS = 24 };
  int turn = TEAMS - 1;
#pragma omp target teams num_teams(TEAMS) thread_limit(1) map(tofrom : turn)
  {
    wait_until(&turn, omp_get_team_num());
    post(&turn, omp_get_team_num() - 1);
  }
  CHECK(turn == -1);
}

enum { EXCHANGES = 20 };

static void* answer_kernel(void* word) {
  for (int i = 0; i < EXCHANGES; i++) wait_until(word, 2 * i + 1), post(word, 2 * i + 2);
  return NULL;
}

static void host_and_running_kernel_take_turns(void) {
  int* word = llvm_omp_target_alloc_host(sizeof *word, omp_get_default_device());
  *word = 0;
  pthread_t host;
  CHECK(pthread_create(&host, NULL, answer_kernel, word) == 0);
#pragma omp target is_device_ptr(word)
  for (int i = 0; i < EXCHANGES; i++) post(word, 2 * i + 1), wait_until(word, 2 * i + 2);
  pthread_join(host, NULL);
  CHECK(*word == 2 * EXCHANGES);
  llvm_omp_target_free_host(word, omp_get_default_device());
}

static void host_threads_launch_at_once(void) {
  enum { HOST_THREADS = 6, N = 5000 };
#pragma omp parallel for num_threads(HOST_THREADS)
  for (int host = 0; host < HOST_THREADS; host++) {
    long total = 0;
#pragma omp target teams distribute parallel for map(tofrom : total)
    for (int i = 0; i < N; i++) {
#pragma omp atomic
      total += i + host;
    }
    CHECK(total == N * (N - 1) / 2 + N * host);
  }
}

int main(void) {
  check_offloading();
  first_warp_waits_for_the_last();
  teams_take_turns_from_last_to_first();
  host_and_running_kernel_take_turns();
  host_threads_launch_at_once();
}
