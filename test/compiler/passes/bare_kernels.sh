#!/usr/bin/env bash
# A bare kernel gets the fast form of each device, is checked like any other, and is never run with
# another shape than it asks for.
# shellcheck source=test/common.sh
source "$(dirname "$0")/../../common.sh"

cat >reverse.c <<'END'
#include <omp.h>
#include <ompx.h>
#include <stdlib.h>
int main(int count, char** words) {
  int teams = atoi(words[1]), waits = atoi(words[2]), out[2][32];
#pragma omp target teams ompx_bare num_teams(teams) thread_limit(8, 4) map(from : out) if (count == 3) ompx_dyn_cgroup_mem(128)
  {
    int own = 8 * ompx_thread_id_y() + ompx_thread_id_x();
#ifdef DYNAMIC
    int* tile = llvm_omp_target_dynamic_shared_alloc();
#else
    int tile[32];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#endif
    tile[own] = own;
    if (waits) ompx_sync_block(ompx_acq_rel);
    out[ompx_block_id_x()][own] = tile[31 - own];
  }
  return out[1][0] != 31;
}
END
succeeds ferry-cc -O2 -Wall -Werror --offload-arch=cpu,sim-amd reverse.c -o reverse
succeeds ferry kernels reverse
prints ' cpu +block ' ' sim-amd +bare '
FERRY_DEVICES=cpu succeeds ./reverse 2 1
FERRY_DEVICES=cpu fails ./reverse 0 1
prints '^reverse.c:6: error: this ompx_bare kernel asks for 0 x 1 x 1 teams of 8 x 4 x 1 threads'
FERRY_DEVICES=sim:mi300x fails ./reverse 2000000000 1
prints '^reverse.c:6: error: .* needs 2000000000 teams'
FERRY_DEVICES=cpu fails ./reverse 2 1 on-the-host
prints 'cannot fall back to the host'

for memory in -DFIXED -DDYNAMIC; do
  succeeds ferry-cc -O2 $memory -fsanitize=offload --offload-arch=cpu,sim-nvidia reverse.c -o checked
  for device in cpu sim; do
    FERRY_DEVICES=$device succeeds ./checked 2 1
    FERRY_DEVICES=$device fails ./checked 2 0
    prints '^reverse.c:1[57]:.* data-race: .*(tile|dynamic_team_memory)\['
  done
done

# REGION MESSAGE
refuses() {
  printf '#include <ompx.h>\nint deep(int n) { return n ? deep(n - 1) : ompx_thread_id_y(); }
int main(void) {\n  int x = 0;\n#pragma omp target teams ompx_bare %s\n  x = deep(x);\n}\n' "$1" >bad.c
  fails ferry-cc --offload-arch=cpu bad.c
  one_error
  prints "$2"
}
refuses 'num_teams(2)' "^bad.c:5:.*needs 'num_teams' and 'thread_limit'"
refuses 'num_teams(2) thread_limit(1, 2, 3, 4)' 'one to three sizes'
refuses 'num_teams(2) thread_limit(2) reduction(+ : x)' 'cannot have a reduction'
refuses 'num_teams(2) thread_limit(2, 2)' '^bad.c:2:.*reaches this query by recursion'
