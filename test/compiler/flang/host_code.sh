#!/usr/bin/env bash
# Flang compiles the host's statements around a region for the device too (fir/device_code), forgets
# named constants (fir/maps/region_variables), holds an earlier `map` against `firstprivate`
# (tree/list_items), wants a clause for a type's name (tree/facts), and gives `min` and `max` of
# `do concurrent` one symbol (fir/concurrent_loops). programs/fortran/region_variables.f90 runs these.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/flang/stock.bash
source "$FERRY_SOURCE/test/compiler/flang/stock.bash"

cat >bound.f90 <<'END'
module grids
  type grid
  contains
    procedure :: extent
  end type
contains
  integer function extent(self)
    class(grid) :: self
    extent = 1
  end
  subroutine fill(g, a)
    class(grid) :: g
    n = g%extent()
    !$omp target map(a)
    a = n
    !$omp end target
  end
end
END
goes_wrong "${cpu[@]}" -mmlir --enable-delayed-privatization-staging -emit-llvm bound.f90

cat >table.f90 <<'END'
real, parameter :: weight(2) = [1, 2]
!$omp target map(x, i)
x = weight(i)
!$omp end target
end
END
goes_wrong "${host[@]}" -emit-hlfir table.f90
prints "defined outside the region"

cat >twice.f90 <<'END'
!$omp target enter data map(to: x)
!$omp target firstprivate(x)
!$omp end target
end
END
goes_wrong "${host[@]}" -fsyntax-only twice.f90
prints "both MAP and FIRSTPRIVATE"

cat >none.f90 <<'END'
type point
  real :: x
end type
type(point) :: p
!$omp target defaultmap(none: aggregate) map(from: p)
p = point(1.0)
!$omp end target
end
END
goes_wrong "${host[@]}" -fsyntax-only none.f90
succeeds ferry-fc -c --offload-arch=cpu none.f90
sed -i 's/ map(from: p)//' none.f90
fails ferry-fc -c --offload-arch=cpu none.f90
prints "none.f90:5:.*uses 'p', which defaultmap\(none\) leaves with no default"

cat >extremes.f90 <<'END'
do concurrent (i = 1:9) reduce(min: low) reduce(max: most)
end do
end
END
succeeds "${host[@]}" -emit-hlfir extremes.f90
prints "@other_reduction_i32 .*@other_reduction_i32 "
