// malloc and its kin, OpenMP's allocators, and the functions of <string.h>.
// SEEDS: 20
#include <stdint.h>
#include <string.h>

#include "../check.h"

enum { kBlocks = 400 };

static void blocks_are_distinct_and_outlive_their_kernel(void) {
  uintptr_t blocks[kBlocks];
  int wrong = 0;
  for (int round = 0; round < 2; round++) {
#pragma omp target teams distribute parallel for map(from : blocks)
    for (int i = 0; i < kBlocks; i++) {
      char* block = malloc(1 + 37 * i);
      memset(block, i % 128, 1 + 37 * i);
      blocks[i] = (uintptr_t)block;
    }
#pragma omp target teams distribute parallel for map(to : blocks) map(wrong)
    for (int i = kBlocks - 1; i >= 0; i--) {
      char* block = (char*)blocks[i];
      if (block[0] != i % 128 || block[37 * i] != i % 128 || blocks[i] % 16 != 0) {
#pragma omp atomic
        wrong++;
      }
      free(block);
    }
  }
  CHECK(wrong == 0);
}

static void calloc_realloc_and_alignment(void) {
  int zeroed = 0, kept = 0, aligned = 0, refused = 0;
  size_t absurd = SIZE_MAX / 2;
#pragma omp target map(zeroed, kept, aligned, refused)
  {
    free(memset(malloc(400), 1, 400));
    int* numbers = calloc(100, sizeof(int));
    zeroed = numbers[0] == 0 && numbers[99] == 0;
    numbers[99] = 7;
    __typeof__(numbers) grown = realloc(numbers, 100000);
    kept = grown[99] == 7;
    free(grown);
    void* volatile page = aligned_alloc(4096, 4096);
    aligned = page && (uintptr_t)page % 4096 == 0;
    free(page);
    void* volatile too_large = malloc(absurd);
    refused = too_large == NULL;
  }
  CHECK(zeroed && kept && aligned && refused);
}

static void allocators_honour_their_traits(void) {
  int aligned = 0, value = 0;
#pragma omp target map(aligned, value)
  {
    omp_alloctrait_t traits[] = {{omp_atk_alignment, 512}};
    omp_allocator_handle_t allocator = omp_init_allocator(omp_default_mem_space, 1, traits);
    int* numbers = omp_calloc(3, sizeof(int), allocator);
    aligned = (uintptr_t)numbers % 512 == 0;
    value = numbers[2] + 1;
    omp_free(numbers, allocator);
    omp_destroy_allocator(allocator);
  }
  CHECK(aligned && value == 1);
}

static void each_team_has_its_own_team_memory(void) {
  int reversed[4][32];
#pragma omp target teams distribute num_teams(4) map(from : reversed)
  for (int team = 0; team < 4; team++) {
    int tile[32];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#pragma omp parallel
    {
#pragma omp for
      for (int i = 0; i < 32; i++) tile[i] = 100 * team + i;
#pragma omp for
      for (int i = 0; i < 32; i++) reversed[team][i] = tile[31 - i];
    }
  }
  for (int i = 0; i < 4 * 32; i++) CHECK(reversed[i / 32][i % 32] == i / 32 * 100 + 31 - i % 32);
}

static void allocate_clause_keeps_variables_private(void) {
  int constant = 23, scratch, results[40];
#pragma omp target parallel for map(from : results) firstprivate(constant) private(scratch) \
    uses_allocators(omp_const_mem_alloc, omp_large_cap_mem_alloc)                           \
    allocate(omp_const_mem_alloc : constant) allocate(omp_large_cap_mem_alloc : scratch)
  for (int i = 0; i < 40; i++) {
    scratch = i;
#pragma omp flush
    results[i] = scratch + constant;
  }
  for (int i = 0; i < 40; i++) CHECK(results[i] == i + 23);
}

static void string_functions(void) {
  char word[] = "ferry", text[32];
  int facts[7] = {};
#pragma omp target map(to : word) map(from : text, facts)
  {
    strncat(strcat(strcpy(text, word), " boat"), word, 2);
    memmove(text + 1, text, strlen(text) + 1);
    facts[0] = strlen(text) == 13;
    facts[1] = strcmp(word, text) < 0 && strncmp(word, text + 1, 5) == 0;
    facts[2] = memcmp(word, text, 3) < 0;
    facts[3] = strchr(text, 'r') == text + 3;
    facts[4] = strrchr(text, 'f') == text + 11;
    facts[5] = strstr(text, "boat") == text + 7 && strstr(word, "boat") == NULL;
    facts[6] = memchr(text, 'z', 13) == NULL;
  }
  CHECK(strcmp(text, "fferry boatfe") == 0);
  for (int i = 0; i < 7; i++) CHECK(facts[i]);
}

// Small blocks may move to the stack, but not those of which two are alive at once.
static void blocks_in_turn(void) {
  int difference = 0, rounds = 5;
#pragma omp target map(difference)
  {
    int* last = NULL;
    for (int round = 1; round <= rounds; round++) {
      int* next = malloc(4 * sizeof *next);
      next[round % 4] = 10 * round;
      if (last) difference += next[round % 4] - last[(round - 1) % 4];
      for (int k = 0; k < 4; k++) next[k] = 10 * round;
      if (last) difference += next[0] - last[rounds % 4];
      free(last);
      last = next;
    }
    free(last);
  }
  CHECK(difference == 80);
}

int main(void) {
  blocks_in_turn();
  check_offloading();
  blocks_are_distinct_and_outlive_their_kernel();
  calloc_realloc_and_alignment();
  allocators_honour_their_traits();
  each_team_has_its_own_team_memory();
  allocate_clause_keeps_variables_private();
  string_functions();
}
