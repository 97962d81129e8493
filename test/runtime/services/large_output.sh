#!/usr/bin/env bash
# A GPU kernel may print more than its message ring holds, and no line is lost or torn.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >print.c <<'EOF'
#include <stdio.h>
#include <string.h>
int main(int count, char** words) {
  static char text[40001];
  memset(text, 'x', count == 1 ? 1000 : 40000);
#pragma omp target teams distribute parallel for map(to : text)
  for (int i = 0; i < 10000; i++) printf("%d %s.\n", i, text);
}
EOF
succeeds ferry-cc -O2 --offload-arch=sim-amd print.c -o print
export FERRY_DEVICES=sim:mi300x
./print >lines
[[ $(awk '$2 ~ /^x+\.$/ && length($2) == 1001 { print $1 }' lines | sort -u | wc -l) == 10000 ]] ||
  fail "lines were lost or torn"

fails ./print too-long
prints "error: one output statement on a GPU can carry at most 32 KiB"
