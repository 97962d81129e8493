#!/usr/bin/env bash
# One binary's kernel makes objects and stores function pointers, and another's calls them.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/compiler/libraries/libraries.bash
source "$FERRY_SOURCE/test/compiler/libraries/libraries.bash"

cat >shapes.h <<'EOF'
#include <omp.h>
#include <new>
#pragma omp begin declare target
struct Shape {
  virtual int sides() const = 0;
  int twice() const { return 2 * sides(); }
};
struct Square : Shape {
  int sides() const override;
};
struct Supplied : Shape {
  int sides() const override;
};
int from_the_program();
inline int negated(int x) { return -x; }
struct Stored {
  alignas(16) char room[32];
  const Shape* shape;
  int (*local)(int), (*everywhere)(int);
  int (Shape::*member)() const;
};
#pragma omp end declare target
void make(Stored* stored);
int count_sides(Stored* stored);
EOF
cat >shapes.cpp <<'EOF'
#include "shapes.h"
#pragma omp begin declare target
namespace {
int calls = 0;
struct Hidden : Shape {
  int sides() const override { return 100 * ++calls + omp_get_thread_num(); }
};
int scaled(int x) { return 3 * x; }
}
int Square::sides() const { return 4; }
int Supplied::sides() const { return from_the_program(); }
#pragma omp end declare target
void make(Stored* stored) {
#pragma omp target is_device_ptr(stored)
  {
    stored->shape = new (stored->room) Hidden;
    stored->local = scaled, stored->everywhere = negated, stored->member = &Shape::twice;
  }
}
int count_sides(Stored* stored) {
  int sides = 0;
#pragma omp target map(sides) is_device_ptr(stored)
  sides = stored->shape->sides();
  return sides;
}
EOF
cat >main.cpp <<'EOF'
#include "check.h"
#include "shapes.h"
#pragma omp begin declare target
static int scaled(int x) { return 5 * x; }
int from_the_program() { return 9; }
struct Triangle : Shape {
  int sides() const override { return 3; }
};
#pragma omp end declare target

int main(int count, char**) {
  auto* stored = static_cast<Stored*>(omp_target_alloc(sizeof(Stored), omp_get_default_device()));
  make(stored);
  CHECK(count_sides(stored) == 100);
  int seen[5];
#pragma omp target map(from : seen) is_device_ptr(stored)
  {
    seen[0] = stored->shape->sides(), seen[1] = (stored->shape->*stored->member)();
    seen[2] = stored->local(7), seen[3] = stored->everywhere(7);
    int (*volatile own)(int) = scaled;
    seen[4] = own(7);
    stored->shape = new (stored->room) Square;
  }
  CHECK(seen[0] == 200 && seen[1] == 600 && seen[2] == 21 && seen[3] == -7 && seen[4] == 35);
  CHECK(count_sides(stored) == 4);
  if (count == 1) return 0;
#pragma omp target is_device_ptr(stored)
  stored->shape = new (stored->room) Triangle;
  CHECK(count_sides(stored) == 3);
}
EOF
for level in -O0 -O2; do
  ferry-c++ "$everywhere" "${shared[@]}" "$level" shapes.cpp -o libshapes.so
  ferry-c++ "$everywhere" "$level" -I "$PROGRAMS" main.cpp -L. -lshapes
  right_on_every_device ./a.out
done

FERRY_DEVICES=cpu succeeds ./a.out triangle
for device in sim:h100 sim:mi300x; do
  FERRY_DEVICES=$device fails ./a.out triangle
  prints "shapes.cpp:22:.*a virtual call, names no function of this binary"
done

# An H100 may run the library's image for sm_90 beside a program that was built for sm_80.
FERRY_DUMP_IR=ir ferry-c++ --offload-arch=sm_80,sm_90 "${shared[@]}" shapes.cpp -o libshapes.so
for arch in sm_80 sm_90; do
  grep -h '^@ferry.numbered' ir/"$arch".00.input.ll >"$arch.numbers"
done
succeeds cmp sm_80.numbers sm_90.numbers
