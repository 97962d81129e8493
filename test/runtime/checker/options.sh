#!/usr/bin/env bash
# FERRY_SANITIZE goes on after errors, suppresses, reports leaks and writes SARIF.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"
# shellcheck source=test/runtime/checker/faults.bash
source "$FERRY_SOURCE/test/runtime/checker/faults.bash"

cat >'two faults.c' <<'END'
#include <stdio.h>
int main(void) {
  int v[8] = {0}, sum = 0;
#pragma omp target map(to : v)
  for (int i = 0; i < 8; i++) v[i] = 1;
  for (int i = 0; i < 8; i++) printf("%d", v[i]);
#pragma omp target teams distribute parallel for map(tofrom : sum)
  for (int i = 0; i < 99; i++) sum += i;
#pragma omp target enter data map(alloc : v)
  puts(" reached the end");
}
END
ferry-cc -fsanitize=offload -c 'two faults.c' -o faults.o
ferry-cc faults.o -o checked

fails ./checked
one_error
prints '^two faults.c:6:44: error: stale-read: the host reads v\[0\] \(bytes 0 to 3\)' \
  '^two faults.c:4:1: note: mapped here' '^two faults.c:5:[0-9]+: note: last written here' \
  'change .map\(to: v\). to .map\(tofrom: v\).'
never_prints 'reached the end'

FERRY_SANITIZE=' Halt_On_Error = no, detect_leaks=1:sarif="my report.sarif"' fails ./checked
prints 'reached the end' 'faults.c:9:1: warning: leak: 32 bytes of v'
[[ $(grep -c error: output) == 2 ]] || fail "each place should be reported once"
jq -e '.version == "2.1.0" and ([.runs[0].results[] | [.ruleId, .level, (.locations[0].physicalLocation
       | .artifactLocation.uri, .region.startLine)]] == [["stale-read", "error", "two%20faults.c", 6],
       ["data-race", "error", "two%20faults.c", 8], ["leak", "warning", "two%20faults.c", 9]])' 'my report.sarif'

printf '\xef\xbb\xbf# known\r\nstale-read: two faults.c:6\r\n' >known
FERRY_SANITIZE=suppressions=known fails ./checked
one_error
prints data-race
FERRY_SANITIZE=suppressions=known:detect_races=0:detect_leaks=1 succeeds ./checked
prints 'warning: leak'

FERRY_SANITIZE=detect_racs=0 fails ./checked
prints "no option 'detect_racs'; did you mean 'detect_races'"
echo 'stale-raed:*' >known
FERRY_SANITIZE=suppressions=known fails ./checked
prints "known:1: error: unknown kind 'stale-raed'; did you mean 'stale-read'"

fails ferry-cc -fsanitize=offload --offload-arch=sm_90 -c 'two faults.c'
prints 'checks programs on cpu and sim, not on sm_90'
ferry-cc --offload-arch=cpu 'two faults.c' -o plain
if grep -aq -e __ferry_check -e ferry-check plain; then fail "a plain build refers to the checker"; fi
