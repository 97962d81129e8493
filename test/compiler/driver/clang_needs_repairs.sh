#!/usr/bin/env bash
# Stock Clang still gets wrong, or refuses, what Ferry repairs. Each case names the file of
# src/compiler/clang that can go once the case fails.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
clang=$(ferry-cc -print-prog-name=clang)

# Leaves the IR, or the complaints, in `output`.
compile() {
  local flags=(-cc1 -fopenmp -fopenmp-version=60 -std=c++20 -w)
  [[ $1 == *.cpp ]] || flags[3]=-std=c17
  printf '%s\n' "${@:3}" >"$1"
  (
    "$clang" "${flags[@]}" -triple x86_64-pc-linux-gnu --offload-targets="${2:-x86_64-pc-linux-gnu}" \
      -emit-llvm-bc "$1" -o host.bc || exit 0
    [[ -n $2 ]] || exec "$clang" -cc1 -emit-llvm -triple x86_64-pc-linux-gnu host.bc -o -
    "$clang" "${flags[@]}" -triple "$2" -aux-triple x86_64-pc-linux-gnu -fopenmp-is-target-device \
      -fopenmp-host-ir-file-path host.bc -emit-llvm "$1" -o - || true
  ) >output 2>&1
}
on_host() { compile "$1" "" "${@:2}"; }
on_gpu() { compile "$1" nvptx64-nvidia-cuda "${@:2}"; }

# Runs a program that passes by returning 0, with no device.
is_wrong() {
  printf '%s\n' "${@:2}" >"$1.c"
  "$clang" -fopenmp -w "$1.c" -Wl,-rpath,"$(dirname "$clang")/../lib"
  if ./a.out; then fail "Clang no longer needs $1.cpp"; fi
}

on_host bindings.cpp 'struct P { int a; }; int f(P p) { auto [a] = p;' '#pragma omp target' 'a++;' '}'
prints "capturing a structured binding"
on_host iterators.c 'void f(int* a) {' '#pragma omp target update to(iterator(i = 0:9): a[i])' '}'
prints 'offload_sizes = .*\[i64 4\]'
on_host lvalues.c 'static int x;' '#pragma omp declare target(x)' 'void f() {' \
  '#pragma omp target update to(x)' '}'
prints "not externally visible"
on_host loop_results.c 'int f(int x) {' '#pragma omp target simd lastprivate(x)' \
  'for (int i = 0; i < 9; i++) x = i;' 'return x; }'
prints 'define internal void @__omp_offloading_.*\(i64 '
on_host metadirective.c 'void f(int n) {' \
  '#pragma omp metadirective when(user = {condition(n)}: parallel)' '{}' '}'
prints 'define'
never_prints __kmpc_fork_call
on_host nowait.c 'void f(int n) {' '#pragma omp single nowait(n)' '{}' '}'
prints __kmpc_single
never_prints __kmpc_barrier
on_host strides.c 'void f(int* a, int s) {' '#pragma omp target update to(a[0:3:s])' '}'
prints __tgt_target_data_update
never_prints descriptor_dim
on_host version_60.c 'int x;' '#pragma omp declare target local(x)'
prints "unexpected 'local' clause"
printf '%s\n' 'int x;' '#pragma omp declare target enter(x)' >version_52.c
fails "$clang" -fopenmp -fsyntax-only version_52.c
prints "unexpected 'enter' clause"
on_host region_names.c '#define T _Pragma("omp target")' 'void f() { if (0) T {} else T {} }'
prints '@__omp_offloading_.*_l2\('
never_prints '_l2_1'
on_host padded_variables.c 'struct { char c; long l; } x = {1};' '#pragma omp declare target(x)'
prints "the address is invalid"

on_gpu task_globals.c 'int all[2]; void f() {' '#pragma omp target map(all)' '#pragma omp task' \
  'all[0] = 1; }'
prints '^@all = external'
on_host clause_variables.cpp 'struct S { int m; void f(); }; void S::f() {' \
  '#pragma omp target simd lastprivate(m) map(m)' 'for (int i = 0; i < 9; i++) m = i; }'
prints 'define internal void @__omp_offloading_.*i64 '
on_host lambda_references.cpp 'void f(int x) { auto g = [&] { x++; };' '#pragma omp target' \
  '#pragma omp parallel' 'g(); }'
prints 'offload_maptypes = .*\[2 x i64\]'
on_host private_members.cpp 'struct S { int m; template <int> void f() {' \
  '#pragma omp parallel private(m)' 'm = 7; } }; template void S::f<0>();'
prints 'getelementptr .*%struct.S'
on_host task_members.cpp 'struct S { int m; void f(); }; void S::f() {' \
  '#pragma omp taskloop reduction(+: m)' 'for (int i = 0; i < 9; i++) m++; }'
prints '^@_ZZN1S1fEvE1m = '
on_gpu variable_reductions.c 'void f(int* a, int n) {' \
  '#pragma omp target parallel reduction(+: a[:n])' '{} }'
prints "requires a variable length array"
on_gpu allocator_traits.c 'typedef enum : unsigned long { omp_null_allocator, omp_default_mem_alloc,' \
  'omp_large_cap_mem_alloc, omp_const_mem_alloc, omp_high_bw_mem_alloc, omp_low_lat_mem_alloc,' \
  'omp_cgroup_mem_alloc, omp_pteam_mem_alloc, omp_thread_mem_alloc } omp_allocator_handle_t;' \
  'typedef struct { int key; long value; } omp_alloctrait_t;' \
  'void f() { const omp_alloctrait_t t[1] = {}; omp_allocator_handle_t a;' \
  '#pragma omp target uses_allocators(traits(t): a)' '{} }'
prints 'define .*@__omp_offloading_'
never_prints __kmpc_init_allocator

is_wrong slanted_nests 'int main() { int i, k, n = 5;' '#pragma omp parallel for collapse(2) lastprivate(k)' \
  'for (i = 0; i < n; i++) for (k = i; k < n; k++);' 'return k != n; }'
is_wrong reduction_items 'int main() { int a[2] = {0};' \
  '#pragma omp parallel num_threads(2) reduction(+: a[0], a[1])' 'a[1]++;' 'return a[1] != 2; }'

on_gpu copied_references.cpp 'void g(int); void f(int& n) {' '#pragma omp target' '#pragma omp teams' \
  'g(n); }'
prints '%n[0-9]* = call .*@__kmpc_alloc_shared\(i64 8\)'

# src/compiler/driver/clang/device_job.cpp takes this flag out.
echo 'void f(void) {}' >empty.c
succeeds "$clang" -### -fopenmp --offload-arch=sm_90 -nogpulib -nogpuinc -c empty.c
prints '"-fno-threadsafe-statics"'
