#!/usr/bin/env bash
# The kernels of a program and of two libraries call each other's functions, and have one copy of
# each variable, however it is defined and reached.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/libraries/libraries.bash
source "$FERRY_SOURCE/test/compiler/libraries/libraries.bash"

cat >base.h <<'EOF'
#pragma omp begin declare target
extern int counter, table[4];
int next_ticket();
inline int in_header = 0;
inline int& in_function() {
  static int value = 0;
  return value;
}
struct Shape {
  virtual int sides() const;
};
#pragma omp end declare target
int doubled(int x);
#pragma omp declare target to(doubled) indirect
void base_kernel();
void middle_kernel();

// Each image compiles this for itself.
#define COUNT (counter++, in_header++, in_function()++, next_ticket())
EOF
cat >base.cpp <<'EOF'
#include "base.h"
#pragma omp begin declare target
int counter = 100, table[4] = {1, 2, 3, 4};
static int ticket = 0;
static int* const tickets[] = {&ticket, &table[3]};
__attribute__((visibility("hidden"))) int helper() { return 1; }
int next_ticket() {
  static int calls = 0;
  return (*tickets[counter < 0] += helper()) * ++calls;
}
int Shape::sides() const { return 3; }
#pragma omp end declare target
int doubled(int x) { return 2 * x; }
void base_kernel() {
#pragma omp target
  COUNT;
}
EOF
cat >middle.cpp <<'EOF'
#include "base.h"
#pragma omp begin declare target device_type(nohost)
int device_only() { return table[1]; }
#pragma omp end declare target
void middle_kernel() {
#pragma omp target
  COUNT;
}
EOF
cat >main.cpp <<'EOF'
#include "base.h"
#include "check.h"
#pragma omp begin declare target
int device_only();
int helper() { return 1000; }
int* third = &table[2];
int constructed = table[0] + 10;
int sides(const Shape& shape) { return shape.sides(); }
#pragma omp end declare target
#pragma omp begin declare variant match(device = {kind(host)})
int device_only() { return 0; }
#pragma omp end declare variant

int main() {
  base_kernel();
  middle_kernel();
  table[1] = 20, table[2] = 30;
#pragma omp target update to(table)
  int seen[7], (*volatile function)(int) = doubled;
#pragma omp target map(from : seen)
  {
    seen[0] = COUNT, seen[1] = in_function(), seen[2] = device_only() + helper();
    seen[3] = *third, seen[4] = constructed, seen[5] = sides(Shape()), seen[6] = function(4);
  }
  CHECK(seen[0] == 9 && seen[1] == 3 && seen[2] == 1020);
  CHECK(seen[3] == 30 && seen[4] == 11 && seen[5] == 3 && seen[6] == 8);
#ifndef CHECKED
  CHECK(counter == 100);
#endif
#pragma omp target update from(counter, in_header)
  CHECK(counter == 103 && in_header == 3);
}
EOF
ferry-c++ "$everywhere" "${shared[@]}" base.cpp -o libbase.so
ferry-c++ "$everywhere" "${shared[@]}" middle.cpp -lbase -o libmiddle.so
strip libbase.so
ferry-c++ "$everywhere" -O2 -I "$PROGRAMS" -c main.cpp
ferry-c++ main.o -L. -lmiddle -lbase
right_on_every_device ./a.out

ferry-c++ --offload-arch=cpu -fsanitize=offload -DCHECKED -I "$PROGRAMS" main.cpp -L. -lmiddle -lbase
FERRY_DEVICES=cpu succeeds ./a.out
never_prints .

printf '%s\n' '#include "base.h"' 'int (*hook)() = next_ticket;' '#pragma omp declare target(hook)' >hook.cpp
cat >caller.cpp <<'EOF'
extern int (*hook)();
#pragma omp declare target(hook)
int main() {
  int ticket = 0;
#pragma omp target map(ticket)
  ticket = hook();
  return ticket != 1;
}
EOF
ferry-c++ "$everywhere" "${shared[@]}" hook.cpp -lbase -o libhook.so
ferry-c++ "$everywhere" caller.cpp -L. -lhook
right_on_every_device ./a.out
