// Each CASE is a small program with one fault, at the line that ends in "FAULT kind case". Built
// with -DFIXED it is its own corrected twin. The program's argument picks the case. A pattern for
// the advice may follow the mark, and "ALSO case" marks another line at which a race may be
// reported.
#pragma once

#include <omp.h>
#include <stdlib.h>
#include <string.h>

#ifdef FIXED
#define EITHER(wrong, right) right
#else
#define EITHER(wrong, right) wrong
#define FIXED 0
#endif

enum { N = 256 };

static struct {
  const char* name;
  void (*run)(void);
} cases[64];
static int case_count;
static volatile double sink;

#define CASE(case_name)                                            \
  static void case_name(void);                                     \
  __attribute__((constructor)) static void add_##case_name(void) { \
    cases[case_count].name = #case_name;                           \
    cases[case_count++].run = case_name;                           \
  }                                                                \
  static void case_name(void)

int main(int argc, char** argv) {
  for (int i = 0; i < case_count; i++)
    if (strcmp(cases[i].name, argv[1]) == 0) return cases[i].run(), 0;
  return 2;
}
