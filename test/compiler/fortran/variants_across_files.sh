#!/usr/bin/env bash
# A module's file carries its `declare variant` directives, also through a module that uses it.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >first.f90 <<'END'
module first
  private
  public :: base, is_fast
  logical :: is_fast = .false.
contains
  integer function base()
    !$omp declare variant(there) match(device={kind(nohost)}, construct={target})
    !$omp declare variant(fast) match(device={kind(host)}, user={condition(is_fast)})
    base = 1
  end function
  integer function there()
    !$omp declare target
    there = 2
  end function
  integer function fast()
    fast = 3
  end function
end module
END
cat >second.f90 <<'END'
module second
  use first, only: renamed => base, is_fast
end module
END
cat >main.f90 <<'END'
use second
if (renamed() /= 1) error stop 1
is_fast = .true.
if (renamed() /= 3) error stop 2
!$omp target map(from: i)
i = renamed()
!$omp end target
if (i /= 2) error stop 3
call hidden
contains
  subroutine hidden
    integer :: renamed(1) = 4
    if (renamed(1) /= 4) error stop 4
  end subroutine
end
END
mkdir modules
ferry-fc --offload-arch=cpu -c -J modules first.f90 second.f90
ferry-fc --offload-arch=cpu -I modules main.f90 first.o second.o
succeeds env FERRY_DEVICES=cpu OMP_TARGET_OFFLOAD=mandatory ./a.out
