#!/usr/bin/env bash
# A link takes the device code of just the archive members that it needs.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

mkdir unused
cat >unused/twice.c <<'EOF'
#pragma omp begin declare target
int nowhere(void);
#pragma omp end declare target
void unused(void) {
#pragma omp target
  nowhere();
}
EOF
cat >calls.c <<'EOF'
int twice(int x);
int device_only(void);
int main(void) {
  int x = 0;
#pragma omp target map(from : x)
  {
#ifdef DEVICE
    x = device_only();
#else
    x = 0;
#endif
  }
  return twice(x) != 42;
}
EOF
cat >helper.c <<'EOF'
#pragma omp begin declare target device_type(nohost)
int device_only(void) { return 21; }
#pragma omp end declare target
EOF
ferry-cc -Xarch_device -DDEVICE -c calls.c twice.c helper.c
ferry-cc -c unused/twice.c -o unused/twice.o
ar qc libmain.a calls.o
ar qc libparts.a unused/twice.o twice.o # two members of one name
ar qcT libthin.a helper.o

ferry-cc -L. -lmain -lparts -lthin
succeeds ./a.out
fails ferry-cc libmain.a -Wl,--whole-archive libparts.a -Wl,--no-whole-archive libthin.a
prints 'undefined .*nowhere'
