// Sequential code around parallel regions has its effects once, in order, though on a GPU all of a
// team's threads run it.
// SEEDS: 20
#include "../check.h"

enum { ROWS = 3, WIDTH = 150 };

static void reads_and_writes_stay_in_order(void) {
  int cells[ROWS][WIDTH], marks[ROWS] = {0};
#pragma omp target teams distribute map(from : cells) thread_limit(97)
  for (int row = 0; row < ROWS; row++) {
    for (int round = 0; round < 3; round++) {
      int before = marks[row]++;
#pragma omp parallel for
      for (int i = 0; i < WIDTH; i++) cells[row][i] = 10 * before + marks[row] + i;
      marks[row] += cells[row][WIDTH - 1] - cells[row][WIDTH - 2];
    }
  }
  for (int row = 0; row < ROWS; row++) CHECK(marks[row] == 6 && cells[row][70] == 45 + 70);
}

static void variables_that_regions_write(void) {
  int results[ROWS];
#pragma omp target teams distribute map(from : results) thread_limit(70)
  for (int row = 0; row < ROWS; row++) {
    int tile[WIDTH], found = -1, sum = row, scale[2] = {1, row};
#pragma omp parallel
    {
#pragma omp for
      for (int i = 0; i < WIDTH; i++) tile[i] = i * scale[i % 2];
#pragma omp for reduction(+ : sum)
      for (int i = 0; i < WIDTH; i++) sum += tile[WIDTH - 1 - i];
#pragma omp single
      found = sum;
    }
    results[row] = found + sum + tile[2];
  }
  for (int row = 0; row < ROWS; row++) CHECK(results[row] == 2 * (row + 5550 + 5625 * row) + 2);
}

#pragma omp declare target
static int take_ticket(int* next) {
  int ticket;
#pragma omp atomic capture
  ticket = (*next)++;
  return ticket;
}

static void fill(int* row, int value) {
#pragma omp parallel for schedule(dynamic, 7)
  for (int i = 0; i < WIDTH; i++) row[i] = value;
}
#pragma omp end declare target

static void results_of_calls_reach_every_thread(void) {
  int cells[5][WIDTH], next = 0, total = 0;
#pragma omp target teams num_teams(2) map(next) map(from : cells) reduction(+ : total) \
    thread_limit(66)
  for (int ticket; (ticket = take_ticket(&next)) < 5;) {
    fill(cells[ticket], ticket + 1);
    total += cells[ticket][WIDTH - 1];
  }
  CHECK(total == 15);
  for (int i = 0; i < 5 * WIDTH; i++) CHECK(cells[i / WIDTH][i % WIDTH] == i / WIDTH + 1);
}

static void combined_loop_after_sequential_code(int n) {
  long total = 0;
#pragma omp target teams reduction(+ : total) num_teams(3) thread_limit(40)
  {
    int step = n / 100;
#pragma omp distribute parallel for reduction(+ : total)
    for (int i = 0; i < n; i++) total += step;
  }
  CHECK(total == (long)n * (n / 100));
}

static void too_much_for_shared_memory(void) {
  int last = 0;
#pragma omp target map(from : last) thread_limit(40)
  {
    int large[12000];
#pragma omp parallel for
    for (int i = 0; i < 12000; i++) large[i] = i;
    last = large[11999];
  }
  CHECK(last == 11999);
}

int main(void) {
  reads_and_writes_stay_in_order();
  variables_that_regions_write();
  results_of_calls_reach_every_thread();
  combined_loop_after_sequential_code(1000);
  too_much_for_shared_memory();
}
