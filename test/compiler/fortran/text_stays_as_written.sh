#!/usr/bin/env bash
# A directive that Ferry rewrites changes nothing else: not a string, not which macros apply, and not
# the rules of fixed form.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >free.f90 <<'END'
integer, parameter :: nx = 64
character(8) :: mode = 'GPU run'
integer :: a(8) = 0
!$omp target data map(to: a)
!$omp target
a = 7
!$omp end target
!$omp target update from(a(1:8:2)) if(mode == 'GPU run')
!$omp end target data
if (any(a /= [7, 0, 7, 0, 7, 0, 7, 0])) error stop 'the update'
if (len('a\b') /= 3 .or. NX /= 64) error stop 'the text'
end
END
cat >fixed.f <<'EOF'
      INTEGER CLOSE ST(8)
      DATA CLOSEST /8*0/
C$OMP TARGET DATA MAP(CLOSE
C$OMP+ST)
C$OMP TARGET
C$OMP PARALLEL LOOP
      DO 10 I = 1, 8
        CLOSEST(I) = I
   10 CONTINUE
C$OMP END TARGET
C$OMP TARGET UPDATE FROM(CLOSEST(2:8:
C$OMP&3))
      IF (SUM(CLOSEST) .NE. 15) ERROR STOP
C$OMP END TARGET DATA
      END
EOF
for source in free.f90 fixed.f; do
  ferry-fc --offload-arch=cpu -DNX=128 "$source"
  succeeds ./a.out
done
