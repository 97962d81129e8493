#!/usr/bin/env bash
# A statement that devices cannot run is one error at its line, with no mangled name.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >a.f90 <<'EOF'
character(9) :: text
!$omp target
call random_number(x)
write(text, '(i3, i3)') 1, 2
read *, x
!$omp end target
end
EOF
fails ferry-fc --offload-arch=cpu a.f90 -o program
prints "a.f90:3:.*RANDOM_NUMBER is not available in device code" \
  "a.f90:4:.*WRITE to a character variable" "a.f90:5:.*READ"
[[ $(grep -c error: output) == 3 ]] || fail "should print one error for each statement"
never_prints _Fortran
[[ ! -e program ]] || fail "should leave no program"
