#!/usr/bin/env bash
# Flang cannot compile these (tree/directives, tree/variants, fir/missing_clauses.h). The programs in
# test/programs/directives run them.
# shellcheck disable=SC2016
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

# Takes the message, then lines of the program; those with a `$` become directives.
lacks() {
  printf '%s\n' 'subroutine s(x, a)' 'use omp_lib' 'real, allocatable :: z(:)' 'real :: a(4)' \
    'integer(8) :: o' "${@:2}" 'end' | sed 's/^\$/!$omp /' >lacks.f90
  goes_wrong "${host[@]}" -fopenmp-version=52 -emit-llvm lacks.f90
  prints "$1"
}

lacks METADIRECTIVE 'x = 1' '$metadirective otherwise(barrier)'
lacks 'Invalid OpenMP directive' 'x = 1' '$begin metadirective otherwise(parallel)' '$end metadirective'
lacks 'not yet implemented' 'external t' '$declare variant(t) match(construct={parallel})'
lacks 'not yet implemented' '$dispatch' 'call t'
lacks 'not yet implemented' '$interop init(targetsync: o)'
lacks 'not yet implemented' '$atomic compare' 'if (x == 1) x = 2'
lacks 'Could not parse' '$atomic compare weak' 'if (x == 1) x = 2'
lacks 'not yet implemented' '$depobj(o) depend(in: x)'
lacks 'not yet implemented' '$taskwait depend(in: x)'
lacks 'not yet implemented' '$task affinity(x)' '$end task'
lacks 'not yet implemented' '$task in_reduction(+: x)' '$end task'
lacks 'no symbol found' '$task in_reduction(max: x)' '$end task'
lacks 'not yet implemented' '$target update to(iterator(i = 1:4): a(i))'
lacks 'not yet implemented' '$target defaultmap(firstprivate)' 'a = 1' '$end target'
lacks 'not yet implemented' '$allocators allocate(align(64): z)' 'allocate(z(3))'
lacks 'Could not parse' '$target uses_allocators(omp_const_mem_alloc)' '$end target'
lacks 'another function' '$target map(a)' '$task depend(in: a)' '$end task' '$end target'
lacks 'both MAP and PRIVATE' '$parallel private(x)' '$target map(x)' '$end target' '$end parallel'
lacks 'outside the region' '$target' 'call t' '$end target' contains 'subroutine t' 'end' \
  'subroutine u' 'x = 1' 'end'
lacks C_PTR '$target is_device_ptr(a)' '$end target'
lacks 'like a subroutine' '$declare target(t)' 'call t'

cat >shared.f90 <<'EOF'
subroutine s(x)
  !$omp target parallel map(x)
  !$omp task
  x = 1
  !$omp end task
  !$omp end target parallel
end
EOF
succeeds "${host[@]}" -emit-hlfir shared.f90
prints 'omp.task private.*firstprivate'
