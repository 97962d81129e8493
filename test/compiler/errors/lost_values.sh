#!/usr/bin/env bash
# A value that Clang would lose, and that no repair brings back, is refused with a way out.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

# Compiles a function whose second line is the directive, and matches the one error on that line.
refuses() {
  printf '%s\n' 'void f(int* a, int** rows, int n, int two) { int x = 0, m[4][4], i, k;' "$1" "$2" '}' >a.c
  fails ferry-cc -c -std=c23 --offload-arch=cpu "${@:4}" a.c
  one_error
  prints "^a.c:[23]:[0-9]+: error: .*$3"
}
loop='for (i = 0; i < n; i++) x += 2, a++;'

refuses '#pragma omp metadirective default(target parallel for linear(x : two))' "$loop" \
  "add 'firstprivate\(two\)'"
refuses '#pragma omp metadirective default(target simd linear(a))' "$loop" \
  "advance the pointer on the host"
refuses '[[omp::directive(target simd lastprivate(x))]]' "$loop" "add 'map\(x\)'"
refuses '[[omp::directive(target update to(iterator(j = 0 : 4) : a[j]))]];' '' "as a pragma"
refuses '#pragma omp parallel for collapse(2) linear(x)' \
  'for (i = 0; i < n; i++) for (k = i; k < n; k++) x++;' "collapse fewer loops"
refuses '#pragma omp parallel reduction(+ : a[0]) reduction(max : a[1])' '{}' "reduce into scalars"
refuses '#pragma omp target map(iterator(j = 0 : n : 2), to : a[j])' '{}' "must be neighbours"
refuses '#pragma omp target map(iterator(j = 0 : 4), to : m[j][0 : 2])' '{}' "must be neighbours"
refuses '#pragma omp metadirective when(user = {condition(n)} : parallel)' '{ static int calls; }' \
  "declare it before the directive"
refuses '#pragma omp target nowait firstprivate(m)' '(void)m;' "OMP_TARGET_OFFLOAD=mandatory" \
  -fopenmp-offload-mandatory
refuses '#pragma omp target parallel safesync(1)' '{}' "cannot be kept on an AMD GPU" \
  -fopenmp-version=60 --offload-arch=gfx942
