#!/usr/bin/env bash
# A function that only the host has is named once, at the line that calls it.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >a.cpp <<'EOF'
int helper(double);
int main() {
#pragma omp target
  helper(1);
}
EOF
echo 'int helper(double) { return 0; }' >b.cpp
ferry-c++ --offload-arch=cpu,sm_90,gfx942 -c a.cpp b.cpp
for archs in cpu sm_90,gfx942; do
  fails ferry-c++ --offload-arch=$archs a.o b.o
  prints "^a.cpp:4:3: error: undefined device function 'helper\(double\)'.*declare target"
  one_error
  [[ ! -e a.out ]] || fail "a program was left"
done
