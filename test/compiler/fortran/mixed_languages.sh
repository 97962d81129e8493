#!/usr/bin/env bash
# Fortran, C and C++ share mapped data and call each other on the device.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >main.f90 <<'EOF'
module twice
contains
  complex(8) function doubled(z) bind(c)
    !$omp declare target
    complex(8), value :: z
    doubled = 2 * z
  end
end
interface
  complex function turned(z) bind(c)
    !$omp declare target
    complex, value :: z
  end
  subroutine double_all(v, n) bind(c)
    complex(8) :: v(*)
    integer, value :: n
  end
end interface
complex(8), allocatable :: v(:)
allocate(v(100), source=(0d0, 0d0))
!$omp target enter data map(alloc: v)
!$omp target teams distribute parallel do
do i = 1, 100
  v(i) = turned(cmplx(i, 1))
end do
call double_all(v, 100)
if (v(100) /= 0) error stop 'the host copy changed'
!$omp target exit data map(from: v)
if (v(100) /= (-2, 200)) error stop 'wrong result'
end
EOF
cat >turned.c <<'EOF'
#pragma omp declare target
float _Complex turned(float _Complex z) { return z * 1.0fi; }
#pragma omp end declare target
EOF
cat >double_all.cpp <<'EOF'
extern "C" double _Complex doubled(double _Complex z);
#pragma omp declare target(doubled)
extern "C" void double_all(double _Complex* v, int n) {
#pragma omp target teams loop map(present, alloc : v[0 : n])
  for (int i = 0; i < n; i++) v[i] = doubled(v[i]);
}
EOF
flags=(-O2 "--offload-arch=cpu,sim")
ferry-cc "${flags[@]}" -c turned.c
ferry-c++ "${flags[@]}" -c double_all.cpp
ferry-fc "${flags[@]}" main.f90 turned.o double_all.o -lstdc++ -o mixed
for device in cpu sim:h100 sim:mi300x; do
  succeeds env OMP_TARGET_OFFLOAD=mandatory FERRY_DEVICES=$device ./mixed
done
