// The constructs that pick one thread of a team: single and masked.
#include "device/openmp/barrier.h"
#include "device/openmp/region.h"

namespace ferry::devicert {
namespace {

using VariableList = void*;
FERRY_SHARED VariableList broadcast_variables;

}  // namespace

extern "C" {

int32_t __kmpc_single(void* /*place*/, int32_t /*thread*/) {
  return currentRegion().thread_num == 0;
}
void __kmpc_end_single(void* /*place*/, int32_t /*thread*/) {}

int32_t __kmpc_master(void* /*place*/, int32_t /*thread*/) {
  return currentRegion().thread_num == 0;
}
void __kmpc_end_master(void* /*place*/, int32_t /*thread*/) {}

int32_t __kmpc_masked(void* /*place*/, int32_t /*thread*/, int32_t filter) {
  return currentRegion().thread_num == uint32_t(filter);
}
void __kmpc_end_masked(void* /*place*/, int32_t /*thread*/) {}

// compiler/passes/gpu/memory/share_variables.cpp has moved the variables off the stack, where no
// other thread could read them.
void __kmpc_copyprivate(void* /*place*/, int32_t /*thread*/, size_t /*bytes*/, void* variables,
                        void (*copy)(void* to, void* from), int32_t ran_single) {
  if (currentRegion().num_threads == 1) return;
  if (ran_single) flat(broadcast_variables) = variables;
  teamBarrier();
  if (!ran_single) copy(variables, flat(broadcast_variables));
  teamBarrier();
}

}  // extern "C"

}  // namespace ferry::devicert
