// Correct code that a careless checker would report.
// clang-format off
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { N = 256 };

// From a file that is not instrumented.
extern int unseen[N];
void fill_unseen(void);
void fill_with_zeros(int* v, int n);

static volatile double sink;

static void spoil(int* v) {
#pragma omp target teams loop map(to : v[0:N])
  for (int i = 0; i < N; i++) v[i] = i + 1;
}

static void use(const int* v) {
  int sum = 0;
  for (int i = 0; i < N; i++) sink = v[i];
#pragma omp target teams loop map(to : v[0:N]) reduction(+ : sum)
  for (int i = 0; i < N; i++) sum += v[i];
}

static void overwritten_by_other_code(void) {
  int v[N] = {0}, zeros[N] = {0};
  FILE* file = tmpfile();
  fwrite(zeros, sizeof zeros, 1, file);
  if (fseek(file, 0, SEEK_SET) != 0) exit(2);
  spoil(v);
  if (fread(v, sizeof v, 1, file) != 1) exit(2);
  fclose(file);
  use(v);
  spoil(v), memcpy(v, zeros, sizeof v), use(v);
  spoil(v), fill_with_zeros(v, N), use(v);
  spoil(unseen), fill_unseen(), use(unseen);
}

static void reused_addresses(void) {
  for (int round = 0; round < 20; round++) {
    int* v = calloc(N, sizeof *v);
    use(v), spoil(v), free(v);
  }
}

static void padding_and_bit_fields(void) {
  struct { char tag; double value; unsigned low : 3, high : 5; } items[4], copy;
#pragma omp target map(from : items)
  for (int i = 0; i < 4; i++) items[i].tag = 1, items[i].value = i, items[i].low = items[i].high = 1;
  copy = items[2];
  sink = copy.value + items[1].low;
}

static void data_for_each_thread(void) {
  int of_team[8] = {0}, of_thread[8] = {0};
#pragma omp target teams distribute num_teams(8)
  for (int i = 0; i < N; i++) of_team[omp_get_team_num()] += i;
#pragma omp target parallel for num_threads(8)
  for (int i = 0; i < N; i++) of_thread[omp_get_thread_num()] += i;
#pragma omp target parallel for num_threads(1)
  for (int i = 0; i < N; i++) of_thread[0] += i;
}

static void private_scratch(void) {
  double v[N], first = 1;
#pragma omp target teams distribute map(from : v)
  for (int row = 0; row < 16; row++) {
    double scratch[16], sum = 0;
#pragma omp parallel for
    for (int i = 0; i < 16; i++) scratch[i] = i;
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 16; i++) sum += scratch[15 - i];
    v[row] = sum;
  }
#pragma omp target teams distribute parallel for firstprivate(first) map(from : v)
  for (int i = 0; i < N; i++) {
    double* own = malloc(sizeof *own);
    *own = first = i;
    v[i] = *own;
    free(own);
  }
}

static void handed_over_by_a_flag(void) {
  int data = 0, ready = 0, got = 0;
#pragma omp target parallel num_threads(2) map(tofrom : data, ready, got)
  if (omp_get_thread_num() == 0) {
    data = 42;
#pragma omp atomic write release
    ready = 1;
  } else {
    for (int seen = 0; !seen;) {
#pragma omp atomic read acquire
      seen = ready;
    }
    got = data;
  }
}

static void double_buffering(void) {
  int v[N] = {0};
#pragma omp target data map(to : v)
  {
#pragma omp target teams loop nowait
    for (int i = 0; i < N / 2; i++) v[i] = i;
#pragma omp target teams loop nowait
    for (int i = N / 2; i < N; i++) v[i] = i;
    if (!getenv("ONE_COPY")) v[0] = 1;
#pragma omp taskwait
  }
}

static void attached_by_hand(void) {
  struct { int* cells; } holder;
  int cells[4] = {0}, *first = holder.cells = cells;
#pragma omp target data map(to : holder, cells)
  {
#pragma omp target
    holder.cells = first;
    sink = holder.cells[0];
  }
}

static void private_by_default(void) {
  int scratch = 0, v[N];
#pragma omp target teams distribute parallel for default(private) shared(v)
  for (int i = 0; i < N; i++) scratch = i, v[i] = scratch;
#pragma omp target teams distribute parallel for default(firstprivate) shared(v)
  for (int i = 0; i < N; i++) scratch = i, v[i] += scratch;
}

static void asked_first(void) {
  int* v = calloc(N, sizeof *v);
  if (omp_target_is_accessible(v, N * sizeof *v, omp_get_default_device())) {
#pragma omp target firstprivate(v)
    v[N - 1] = 1;
  }
  use(v), free(v);
}

static void last_one_out(void) {
  int v[N], done = 0, sum = 0;
#pragma omp target parallel map(from : v) map(done, sum)
  {
#pragma omp for nowait
    for (int i = 0; i < N; i++) v[i] = i;
#pragma omp critical
    if (++done == omp_get_num_threads())
      for (int i = 0; i < N; i++) sum += v[i];
  }
}

static int fibonacci(int n) {
  int x = n, y = 0;
  if (n < 2) return x;
#pragma omp task shared(x) final(n < 5)
  x = fibonacci(n - 1);
#pragma omp task shared(y) if(n % 2) untied
  y = fibonacci(n - 2);
#pragma omp taskwait
  return x + y;
}

static void ordered_tasks(void) {
  int v[N] = {0}, total = 0, of_thread[4] = {0};
#pragma omp target parallel num_threads(4) map(v, total, of_thread)
  {
#pragma omp single
    {
      total = fibonacci(9);
      for (int i = 1; i < 32; i++) {
#pragma omp task depend(in : v[i - 1]) depend(out : v[i])
        v[i] = v[i - 1] + 1;
#pragma omp task depend(mutexinoutset : total) depend(in : v[i])
        total += v[i];
#pragma omp task
        of_thread[omp_get_thread_num()]++;
      }
#pragma omp taskwait depend(in : v[20])
      v[40] = v[10];
#pragma omp task depend(inout : omp_all_memory)
      total = v[1] = 0;
#pragma omp taskwait
#pragma omp taskloop
      for (int i = 0; i < N; i++) {
        int own = i;
#pragma omp task shared(own)
        own++;
#pragma omp taskwait
        v[i] = own;
      }
#pragma omp task if(0)
      v[0] = v[N - 1];
      for (int i = 0; i < 8; i++) {
#pragma omp task
#pragma omp critical
        total += v[0];
      }
    }
#pragma omp for
    for (int i = 0; i < N; i++) v[i] = total;
  }
}

static void nested_regions(void) {
  int v[4][16];
#pragma omp target map(from : v)
  {
    omp_set_max_active_levels(3);
#pragma omp parallel for num_threads(2)
    for (int row = 0; row < 4; row++) {
      int line[16], scale = row;
#pragma omp parallel num_threads(3)
      {
        int scratch[2];
#pragma omp for
        for (int i = 0; i < 16; i++) {
#pragma omp parallel for num_threads(2)
          for (int k = 0; k < 2; k++) scratch[k] = scale;
          line[i] = scratch[0] + scratch[1];
        }
#pragma omp single
        scale++;
#pragma omp for nowait
        for (int i = 0; i < 16; i++) v[row][i] = line[15 - i] + scale;
      }
#pragma omp parallel if(0)
      for (int round = 0; round < 2; round++) {
#pragma omp parallel for num_threads(2)
        for (int i = 0; i < 16; i++) v[row][(i + round) % 16] += scale;
      }
    }
  }
}

int main(void) {
  last_one_out();
  ordered_tasks();
  nested_regions();
  private_by_default();
  asked_first();
  attached_by_hand();
  overwritten_by_other_code();
  reused_addresses();
  padding_and_bit_fields();
  data_for_each_thread();
  private_scratch();
  handed_over_by_a_flag();
  double_buffering();
}
