#!/usr/bin/env bash
# The tools on code as libraries and build systems write it: regions in a header's deep templates,
# and sources named by absolute paths.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

mkdir build library
cat >library/forall.h <<'END'
template <class A, class B> struct Pair {};
template <int N> struct Deep { using type = Pair<typename Deep<N - 1>::type, typename Deep<N - 1>::type>; };
template <> struct Deep<0> { using type = int; };
template <class Policy, class Body> void launch(int n, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) body(i);
}
template <class Body> void forall(int n, Body body) {
  launch<Deep<6>::type>(n, [=](int i) { body(i); });
}
template <class Policy> void clear(float (&x)[1600]) {
#pragma omp target teams distribute parallel for map(from : x)
  for (int i = 0; i < 1600; i++) x[i] = 0;
}
END
cat >app.cpp <<'END'
#include "forall.h"
static float g[1600];
#pragma omp declare target(g)
void fill(int n) {
  forall(n, [](int i) { g[i] = 1; });
  forall(n, [](int i) { g[i] += 2; });
}
int main() {
  float x[1600];
  fill(1600);
  for (int step = 0; step < 2; step++) clear<Deep<6>::type>(x);
#pragma omp target teams distribute parallel for collapse(2)
  for (int r = 0; r < 40; r++)
    for (int c = 0; c < 40; c++) g[40 * r + c]++;
#pragma omp target teams distribute parallel for
  for (int r = 0; r < 40; r++)
    for (int c = 0; c < 40; c++) g[40 * r + c]++;
}
END
app=$PWD/app.cpp header=$PWD/library/forall.h
cd build
ferry-c++ -O2 --offload-arch=cpu,sim,sm_90 -I"${header%/*}" "$app" -o app

succeeds ferry kernels app
prints "^$app:"{5,6}' +lambda in fill +cpu +plain-loop ' "^$header:12 +.*clear<\.\.\.> +sim-amd "
(($(wc -L <output) < 140 + ${#header})) || fail "a line is too long"
ferry kernels --json app | jq -e --arg app "$app" --arg header "$header" \
  'any(.file == $header and .line == 5 and .body == {function: "lambda in fill", file: $app, line: 6})'

FERRY_DEVICES=sim:mi300x succeeds ferry profile --json profile.json -- ./app
prints "^lambda in fill +$app:"{5,6}' +1 '
jq -e '[.findings[] | select(.advice | contains("collapse")) | .line] == [15]
       and .findings[0].variable == "x" and .findings[-1].estimated
       and all(.kernels[], .variables[], .findings[]; .file | startswith("/"))
       and (.kernels[] | select(.line == 12 and .calls == 2) | .bytes_from_device) == 12800' profile.json

succeeds on_double cuda ./app

# The cpu device cuts such loops as it likes.
FERRY_DEVICES=cpu succeeds ferry profile -- ./app
never_prints '[0-9] x [0-9]'

cat >../nest.f90 <<'END'
integer :: a(40, 40)
!$omp target teams distribute parallel do collapse(2) map(from: a)
do i = 1, 40; do j = 1, 40; a(j, i) = i; end do; end do
!$omp target teams distribute parallel do map(from: a)
do i = 1, 40; do j = 1, 40; a(j, i) = j; end do; end do
end
END
ferry-fc -O2 --offload-arch=cpu,sim-amd ../nest.f90 -o nest
succeeds ferry kernels nest
prints '^\.\./nest.f90:'{2,4}' +main +cpu +plain-loop '
FERRY_DEVICES=sim:mi300x succeeds ferry profile --json profile.json -- ./nest
jq -e '[.findings[] | select(.advice | contains("collapse")) | .line] == [4]' profile.json
