#!/usr/bin/env bash
# When Flang gives up on device code, the user gets its error and the file, and no object.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../common.sh"

cat >local_init.f90 <<'EOF'
real :: v(9)
do concurrent (i = 1:9) local_init(x)
  v(i) = x
end do
end
EOF
fails ferry-fc -c --offload-arch=cpu -fdo-concurrent-to-openmp=device local_init.f90
prints "local_init.f90.*not yet implemented"
never_prints "Stack dump"
[[ ! -e local_init.o ]] || fail "should leave no object"
