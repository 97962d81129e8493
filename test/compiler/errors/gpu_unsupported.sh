#!/usr/bin/env bash
# What a GPU cannot supply is reported when the program links, at the line that needs it.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

# Writes a program whose fifth line is a statement in a target region.
program() {
  printf '%s\n' "#include <$1>" 'int main(int count, char** words) {' 'double x = count;' \
    '#pragma omp target map(x)' "$2" 'return x; }' >program.c
}

program stdlib.h 'x = rand();'
fails ferry-cc -O2 --offload-arch=sim-nvidia program.c
prints "^program.c:5:[0-9]+: error: undefined device function 'rand'"
one_error

program stdlib.h '{ volatile long double wide = x; x = wide * wide; }'
fails ferry-cc -O2 --offload-arch=gfx942 program.c
prints "^program.c:5:[0-9]+: error: gfx942 has no arithmetic wider than double precision"

program omp.h '{ omp_event_handle_t event; _Pragma("omp task detach(event)") x++; }'
fails ferry-cc -O2 --offload-arch=sim-nvidia program.c
prints "^program.c:5:[0-9]+: error: this OpenMP construct or one of its clauses does not run on"

program omp.h '{ volatile char frame[200000]; frame[count] = 1; }'
fails ferry-cc -O2 --offload-arch=gfx942 program.c
prints "^program.c:4: error: this target region needs 2000[0-9]+ bytes of stack for each thread"
one_error

program omp.h '{ static volatile char tile[70000]; _Pragma("omp allocate(tile) allocator(omp_pteam_mem_alloc)") x = tile[count]; }'
fails ferry-cc -O2 --offload-arch=gfx942 program.c
prints "^program.c:4: error: this target region needs 700[0-9]+ bytes of shared memory for each team"

mkdir empty
program math.h 'x = sin(x);'
fails ferry-cc -O2 --offload-arch=gfx942 --rocm-path=empty program.c -lm
prints "^program.c:5:[0-9]+: error: 'sin' for gfx942 .* install the package rocm-device-libs"
fails ferry-cc -O2 --offload-arch=sm_90 --cuda-path=empty program.c -lm
prints "^program.c:5:[0-9]+: error: 'sin' for sm_90 .* install the package nvidia-cuda-toolkit"
succeeds ferry-cc -O2 --offload-arch=sim --cuda-path=empty --rocm-path=empty program.c -lm

program omp.h '{ omp_lock_t lock; omp_init_lock(&lock); _Pragma("omp parallel") {
  if (omp_get_thread_num() == 0) omp_set_lock(&lock);
  _Pragma("omp barrier")
  if (omp_get_thread_num() != 0) omp_set_lock(&lock);
  omp_unset_lock(&lock); } }'
fails ferry-cc -O2 --offload-arch=gfx942 program.c
prints "^program.c:6:[0-9]+: error: this lock stays set past a barrier"
succeeds ferry-cc -O2 --offload-arch=sim-nvidia program.c

program omp.h '{ int a[4] = {0}; _Pragma("omp parallel reduction(+ : a[ : count])") x = a[0]++; }'
fails ferry-cc -O2 --offload-arch=sim-nvidia program.c
prints "^program.c:5:[0-9]+: error: on a GPU, an array of a reduction .* can only be updated"

program stdio.h '{ int count = printf("text"); x = count; }'
fails ferry-cc --offload-arch=sim-nvidia program.c
prints "^program.c:5:[0-9]+: error: on a GPU, printf cannot count what it prints"
program stdio.h '{ int count = printf("text"); if (count < 0) x = 0; }'
succeeds ferry-cc --offload-arch=sim-nvidia program.c
