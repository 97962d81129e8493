#!/usr/bin/env bash
# A form of a directive that Ferry cannot make right gets one error, at its line.
# shellcheck disable=SC2016
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

# Takes the line and its message, then the program's statements; those with a `$` become directives.
refuses() {
  printf '%s\n' 'subroutine s(x, a, o)' 'real, optional :: a(4)' 'integer(8) :: o' "${@:3}" 'end' |
    sed 's/^\$/!$omp /' >bad.f90
  fails ferry-fc --offload-arch=cpu -c bad.f90
  one_error
  prints "bad.f90:$1:[0-9]+: error: .*$2"
}

refuses 4 "needs an 'end metadirective'" '$begin metadirective default(parallel)' 'x = 1'
refuses 5 'ends no' 'x = 1' '$end metadirective'
refuses 4 'no loop or BLOCK' '$metadirective default(parallel)' 'x = 1'
refuses 4 'kind of directive' '$metadirective default(declare target)'
refuses 4 "selector 'uid'" '$metadirective when(target_device={uid("a")}: barrier)'
refuses 4 'integer literal' '$metadirective when(user={condition(score(o): .true.)}: barrier)'
refuses 5 'one CALL' 'x = 1' '$dispatch' 'x = 2'
refuses 4 "'atomic compare' needs" '$atomic compare' 'if (o == 1) x = 2'
refuses 4 'predefined allocator' '$parallel private(x) allocate(o: x)' '$end parallel'
refuses 4 'not combined' '$target teams uses_allocators(o(a))' '$end target teams'
refuses 4 "'detach'" '$task detach(o) depend(iterator(i = 1:4), in: a(i))' '$end task'
refuses 4 "cannot copy 'a'" '$target defaultmap(firstprivate)' 'a = 1' '$end target'
refuses 5 'variables of its host' '$target' 'call t' '$end target' contains 'subroutine t' 'x = 1' 'end'
