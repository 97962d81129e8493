#!/usr/bin/env bash
# A library that has changed since the link is used as it now is, or is refused by name.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/libraries/libraries.bash
source "$FERRY_SOURCE/test/compiler/libraries/libraries.bash"

cat >scale.c <<'EOF'
#pragma omp begin declare target
int offset = OFFSET;
int scale(int x) { return FACTOR * x + offset; }
#pragma omp end declare target
EOF
cat >outer.c <<'EOF'
int scale(int x);
int outer(int x) { return scale(x); }
#pragma omp declare target to(outer)
EOF
cat >main.c <<'EOF'
#include <stdio.h>
int outer(int x);
int main(void) {
  int x = 10;
#pragma omp target map(x)
  x = outer(x);
  printf("%d\n", x);
}
EOF
archs=--offload-arch=cpu,sim-nvidia
build() { ferry-cc "$archs" "${shared[@]}" scale.c -o libscale.so "$@"; }
build -DFACTOR=2 -DOFFSET=1
ferry-cc "$archs" "${shared[@]}" outer.c -lscale -o libouter.so
# With no host code for the region, only the device needs the library.
ferry-cc "$archs" -fopenmp-offload-mandatory -c main.c
link() { ferry-cc main.o -Wl,--as-needed,--gc-sections -L. -louter; }
link
succeeds ./a.out
prints '^21$'

sed -i '1i // A new line moves the code.' scale.c
build -DFACTOR=2 -DOFFSET=5
succeeds ./a.out
prints '^25$'

build -DFACTOR=3 -DOFFSET=5
for device in cpu sim; do
  FERRY_DEVICES=$device fails ./a.out
  prints "a.out uses device code of libscale.so, and that library has changed.*link .*a.out again"
  one_error
done
link
FERRY_DEVICES=sim succeeds ./a.out
prints '^35$'

archs=--offload-arch=cpu build -DFACTOR=3 -DOFFSET=5
fails link
prints "uses 'scale' of '.*libscale.so', which has no device code for sim-nvidia: it was built for cpu"
