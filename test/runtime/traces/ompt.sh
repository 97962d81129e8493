#!/usr/bin/env bash
# An OMPT tool gets the device callbacks in both forms, and trace records with matching ids.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

clang-22 -shared -fPIC "$FERRY_SOURCE/test/runtime/traces/ompt_tool.c" -o tool.so
ferry-cc -O2 --offload-arch=cpu,sm_90,sim-nvidia "$FERRY_SOURCE/test/runtime/traces/saxpy.c" -o saxpy
export OMP_TOOL_LIBRARIES=$PWD/tool.so

check_run() {
  prints '^initialize device=0' '^load device=0 elf=1' '^unload device=0' '^finalize device=0' \
    '^target kind='{1,2,3}' endpoint='{1,2}' id=[0-9]+ caller=1' \
    '^data .* type='{1,2}' from=1 to=0 bytes=80000' '^data .* type=3 from=0 to=1 bytes=80000' \
    '^data .* type=4 from=0' 'kernel op=[0-9]+ lasted=1'
  never_prints 'timed=0|thread=0'
  [[ $(tail -n 1 output) == 'tool ends' ]] || fail "the tool was called after it ended"
  ids_match
}

ids_match() {
  diff <(sed -nE 's/^(data|submit) (target=[0-9]+) (op=[0-9]+).*/\2 \3/p' output) \
    <(sed -nE 's/^record .* (target=[0-9]+) (data|kernel) (op=[0-9]+).*/\1 \3/p' output)
}

export FERRY_DEVICES=cpu
succeeds ./saxpy
check_run
EMI=1 succeeds ./saxpy
check_run
prints '^arrived 1$' '^record .* target=1000 region kind=2 endpoint=1'

# Here the host's runtime starts, and the tool with it, before any directive.
cat >host_first.c <<'END'
int main(void) {
  int x = 0;
#pragma omp parallel num_threads(1)
#pragma omp target map(x)
  x++;
  return x != 1;
}
END
ferry-cc --offload-arch=cpu host_first.c -o host_first
FERRY_DEVICES=cpu:3 succeeds ./host_first
prints '^devices=3$' '^initialize device=0' '^submit '

# On a GPU, only a tool that does not trace has each operation waited for.
EMI=1 DOUBLE_TRACE=1 succeeds on_double cuda ./saxpy
waits=$(grep -c Synchronize output)
DOUBLE_TRACE=1 OMP_TOOL=disabled succeeds on_double cuda ./saxpy
((waits == $(grep -c Synchronize output))) || fail "tracing added waits"
EMI=1 succeeds on_double cuda ./saxpy
prints 'kernel op=[0-9]+ lasted=1'
ids_match
EMI=1 UNTRACED=1 succeeds on_double cuda ./saxpy
prints '^arrived 1$'
