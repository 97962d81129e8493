#!/usr/bin/env bash
# A GPU kernel that fails on purpose ends the program with its own message, after its output.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >fail.cpp <<'EOF'
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <vector>
int main(int, char** arguments) {
  char how = arguments[1][0];
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 500; i++) {
    if (i == 77) printf("last words\n");
    if (how == 'a') assert(i != 77);
    if (how == 'm') assert(i < 0);
    if (how == 'e' && i == 77) exit(42);
    if (how == 'v' && i == 77) std::vector<int>(3).at(i);
    if (how == 'h') printf("%p", static_cast<void*>(new char[100000]));
  }
}
EOF
succeeds ferry-c++ -O2 --offload-arch=sim fail.cpp -o fail

for model in h100 mi300x; do
  export FERRY_DEVICES=sim:$model
  fails ./fail assert
  prints "last words" "^fail.cpp:10: error: assertion 'i != 77' failed on the device"
  one_error
  fails ./fail many-asserts
  one_error
  fails ./fail vector
  prints "^fail.cpp:[0-9:]+ error: device code would throw std::out_of_range"
  LIBOMPTARGET_HEAP_SIZE=1000000 fails ./fail heap
  prints "^fail.cpp:[0-9:]+ error: the device's heap is full; set LIBOMPTARGET_HEAP_SIZE"
  succeeds ./fail heap

  status=0
  ./fail exit >output 2>&1 || status=$?
  ((status == 42)) || fail "exit(42) gave status $status"
  [[ $(<output) == "last words" ]] || fail "exit() should add nothing to the output"
done

LIBOMPTARGET_HEAP_SIZE=-5 fails ./fail heap
prints "LIBOMPTARGET_HEAP_SIZE is -5; give a number of bytes"
