# shellcheck shell=bash
# Sourced by each script test. The test then runs in an empty folder, with Ferry on its PATH.
set -euo pipefail
FERRY_SOURCE=$(realpath "${FERRY_SOURCE:-$(dirname "${BASH_SOURCE[0]}")/..}")
FERRY_BUILD=$(realpath "${FERRY_BUILD:-$FERRY_SOURCE/build}")
export FERRY_SOURCE FERRY_BUILD PATH=$FERRY_BUILD/bin:$PATH
export PROGRAMS=$FERRY_SOURCE/test/programs
export FERRY_CACHE_DIR=$FERRY_BUILD/test/cache
unset FERRY_DEVICES
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

skip() {
  echo "skipped: $*"
  exit 77
}

# These two run a command and keep what it printed in the file `output`.
succeeds() {
  "$@" >output 2>&1 || { cat output; fail "should succeed: $*"; }
}

# An orderly failure: being killed by a signal does not count.
fails() {
  local status=0
  "$@" >output 2>&1 || status=$?
  ((status > 0 && status < 126)) || { cat output; fail "should fail, got status $status: $*"; }
}

# Each argument is an extended regular expression for a line of that output.
prints() {
  local pattern
  for pattern in "$@"; do
    grep -Eq -- "$pattern" output || { cat output; fail "should print: $pattern"; }
  done
}

never_prints() {
  if grep -E -- "$1" output; then fail "should not print: $1"; fi
}

one_error() {
  [[ $(grep -c 'error:' output) == 1 ]] || { cat output; fail "should print exactly one error"; }
}

on_x86() { [[ $HOSTTYPE == x86_64 ]]; }

# Runs a program that was built with --target=aarch64-linux-gnu, with pages of 64 KiB.
on_arm() {
  qemu-aarch64 -L /usr/aarch64-linux-gnu -p 65536 "$@"
}

# Runs a command with `cuda` or `hsa` as its devices, on the stand-in for that vendor's library.
# The program must be built for sm_90 or gfx942, and for sim too: see docs/backends.md.
on_double() {
  FERRY_DEVICES=$1 LD_LIBRARY_PATH=$FERRY_BUILD/test/doubles OMP_TARGET_OFFLOAD=mandatory "${@:2}"
}
