#!/usr/bin/env bash
# Runs the linters on the given files, or on all. Needs a configured build folder: see ./dev lint.
set -euo pipefail
cd "$(dirname "$0")/.."

# CMake knows the flags of Ferry's own sources. The rest are compiled by other means.
tidy() {
  local file=$1 flags version cuda_include=${CUDA_HOME:-/usr/local/cuda}/include
  if grep -qF "\"file\": \"$PWD/$file\"" build/compile_commands.json; then
    flags=(-p build)
    # The build's precompiled headers are for its own machine.
    [[ $file != *_arm.cpp ]] || flags=(-- -Isrc -std=c++20 --target=aarch64-linux-gnu)
  else
    case $file in
      test/programs/clang/*) return 0 ;; # only Ferry's plug-in lets Clang parse these
      *.hip) flags=(-- --offload-arch=gfx942 --offload-device-only -nogpulib -nogpuinc) ;;
      *)
        if grep -q '^#include <cuda' "$file" && [[ ! -d $cuda_include ]]; then
          echo "lint: skipped $file, which needs the CUDA toolkit's headers"
          return
        fi
        version=$(sed -nE 's/^\/\/ FLAGS:.*-fopenmp-version=([0-9]+).*/\1/p;T;q' "$file")
        flags=(-- -Isrc -Itest -fopenmp "-fopenmp-version=${version:-51}" -isystem "$cuda_include"
          -isystem "/usr/lib/$(uname -m)-linux-gnu/openmpi/include")
        ;;
    esac
    [[ $file == *.c ]] || flags+=(-std=c++20)
  fi
  clang-tidy-22 --quiet --load=build/libtidy_own_code.so "$file" "${flags[@]}" 2>&1 |
    sed -e '/ warnings\? generated/d' -e '/ Processing file /d'
}

if [[ ${1:-} == --tidy ]]; then
  tidy "$2"
  exit
fi

if (($#)); then
  files=("$@")
else
  # The largest first, so that no core ends up alone with one.
  mapfile -t files < <(find dev .ci bench examples scripts src test -type f -printf '%s %p\n' |
    sort -rn | cut -d' ' -f2-)
fi

cmake --build build --target tidy_own_code
status=0
# check PATTERN XARGS-ARGUMENT...: runs a command on the files whose names match.
check() {
  local pattern=$1
  shift
  printf '%s\n' "${files[@]}" | { grep -E "$pattern" || true; } | xargs -r -d '\n' "$@" || status=1
}

check '\.(c|cpp|h|cu|hip)$' clang-format-22 --dry-run --Werror
check '^src/.*\.(cpp|h)$' python3 scripts/layers.py
check '\.sh$|^dev$|/run$' shellcheck --external-sources
check '\.py$' /usr/bin/mypy --strict --cache-dir=build/mypy --no-error-summary
check '^src/.*\.js$' tsc --allowJs --checkJs --noEmit --strict --target es2022 --typeRoots /dev/null
check '\.(c|cpp|hip)$' -n 1 -P "$(nproc)" scripts/lint.sh --tidy
((status == 0)) && echo "lint: clean"
exit "$status"
