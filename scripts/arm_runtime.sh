#!/usr/bin/env bash
# Adds to the build what --target=aarch64-linux-gnu needs: Ferry's runtime for AArch64, and the
# libraries of Debian's arm64 packages. LLVM's cannot be installed beside x86's, so all are unpacked.
set -euo pipefail
cd "$(dirname "$0")/.."
work=$PWD/build/arm libraries=$PWD/build/lib/ferry/aarch64-linux-gnu

# APT, with lists of its own, as if this were an arm64 machine.
arm_apt() {
  "$1" -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64 -o Debug::NoLocking=1 \
    -o APT::Sandbox::User="$(id -un)" -o Dir::Cache="$PWD" -o Dir::State::lists="$PWD" \
    -o Dir::State::status=/dev/null "${@:2}"
}

unpack_packages() (
  rm -rf "$work/packages"
  mkdir -p "$work/packages/partial" "$libraries"
  cd "$work/packages"
  arm_apt apt-get update
  libomp=$(arm_apt apt-cache depends libomp-22-dev | grep -om1 'libomp5[-0-9]*')
  echo "Downloading $libomp, libflang-22-dev and libfmt9 for arm64"
  arm_apt apt-get download "$libomp" libflang-22-dev libfmt9
  for package in *.deb; do dpkg-deb --extract "$package" .; done
  mkdir -p "$libraries/flang"
  cp usr/lib/llvm-22/include/flang/{*.mod,omp_lib.h} "$libraries/flang"
  cp usr/lib/llvm-22/lib/clang/22/lib/*/libflang_rt.runtime.a \
    usr/lib/aarch64-linux-gnu/{libomp.so.5,libfmt.so.9} "$libraries"
  ln -sf libomp.so.5 "$libraries/libomp.so"
  rm -r "$work/packages"
)

if [[ $(uname -m) == aarch64 ]]; then exit; fi
[[ -e $libraries/libomp.so ]] || unpack_packages
[[ -f $work/build.ninja ]] ||
  cmake -S . -B "$work" -G Ninja --log-level=WARNING --toolchain cmake/ArmRuntime.cmake \
    -DFERRY_RESOURCE_DIR="$libraries"
cmake --build "$work"
