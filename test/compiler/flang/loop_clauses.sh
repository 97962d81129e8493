#!/usr/bin/env bash
# Flang refuses or loses each of these clauses (tree/loops, fir/loops, llvm/taskloop_copies,
# step/block_variables).
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

loop() {
  printf '%s\n' 'subroutine s(a, n, k)' 'real :: a(n, n)' "!\$omp $1" 'do j = 1, n' \
    "do i = 1, ${2:-n}" 'a(i, j) = k' 'end do' 'end do' 'end' >a.f90
}
refuses() {
  loop "$1" "${3:-n}"
  goes_wrong "${host[@]}" -fopenmp-version=51 -mmlir --enable-delayed-privatization-staging \
    -emit-llvm a.f90
  prints "$2"
}

refuses 'target teams distribute lastprivate(k)' 'not yet implemented: lastprivate'
refuses 'target teams loop lastprivate(j)' 'LASTPRIVATE in LOOP'
refuses 'target simd linear(j)' 'not yet implemented: lastprivate'
refuses 'parallel do collapse(2)' 'computable and invariant' j
refuses 'target parallel do thread_limit(4)' 'THREAD_LIMIT clause is not allowed'
refuses 'parallel do reduction(-: k)' 'minus reduction'
refuses 'taskloop simd' 'not yet implemented'

loop 'target teams distribute parallel do collapse(2)'
succeeds "${nvidia[@]}" -emit-llvm a.f90
prints 'static_loop_4u'

loop 'target parallel do schedule(dynamic)'
succeeds "${nvidia[@]}" -emit-llvm a.f90
prints '__kmpc_for_static_loop'

loop 'taskloop firstprivate(k)'
succeeds "${host[@]}" -emit-llvm a.f90
prints 'ptr %dest_task, i32 0, i32 1'

around() {
  printf '%s\n' 'real :: a(9)' "!\$omp target" "$1" 'k = 1' "!\$omp parallel do" 'do i = 1, 9' \
    'a(i) = k' 'end do' "$2" "!\$omp end target" end >a.f90
}
# The third byte of a kernel's configuration is 2 if all its threads start at once.
around 'a(1) = a(1) + 1' ''
succeeds "${nvidia[@]}" -mmlir --enable-delayed-privatization-staging -emit-llvm a.f90
prints 'ConfigurationEnvironmentTy . i8 ., i8 ., i8 2'

around 'block; integer :: k' 'end block'
goes_wrong "${host[@]}" -mmlir --enable-delayed-privatization-staging -emit-llvm a.f90
prints 'Stack dump'

printf '%s\n' 'real :: a(9)' 't = 1' 'do concurrent (i = 1:9) local_init(t)' 'a(i) = t' 'end do' end >a.f90
goes_wrong "${host[@]}" -fdo-concurrent-to-openmp=device -emit-llvm a.f90
prints local_init
