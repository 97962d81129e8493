#!/usr/bin/env bash
# An installed tree still works once it is moved, and find_package(Ferry) lets GCC link its objects.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
cp "$FERRY_SOURCE"/test/compiler/driver/sources/*.c .

succeeds cmake --install "$FERRY_BUILD" --prefix "$PWD/first"
mv first "moved tree"
export PATH="$PWD/moved tree/bin:$PATH"
succeeds ferry doctor
prints "moved tree/lib/ferry" "^ok +Fortran compiler .*built and ran a kernel"
[[ -s "moved tree/share/man/man1/ferry-fc.1" ]] || fail "a manual page is missing"

ferry-cc -c twice.c
cat >CMakeLists.txt <<'EOF'
cmake_minimum_required(VERSION 3.25)
project(User C)
find_package(Ferry 0.1 REQUIRED)
add_executable(program main.c twice.o)
target_link_libraries(program PRIVATE Ferry::Ferry)
EOF
CC=gcc succeeds cmake -G Ninja -B out -DCMAKE_PREFIX_PATH="$PWD/moved tree"
succeeds ninja -C out
succeeds out/program
succeeds ldd out/program
prints 'moved tree/lib/ferry/libferry'
never_prints "$FERRY_BUILD"
