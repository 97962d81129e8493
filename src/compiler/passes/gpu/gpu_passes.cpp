#include "compiler/passes/common/optimize.h"
#include "compiler/passes/common/simd_promises.h"
#include "compiler/passes/gpu/libraries/canonicalize_math.h"
#include "compiler/passes/gpu/libraries/check_gpu_support.h"
#include "compiler/passes/gpu/libraries/fold_wide_reals.h"
#include "compiler/passes/gpu/libraries/link_libraries.h"
#include "compiler/passes/gpu/libraries/link_math.h"
#include "compiler/passes/gpu/libraries/lower_library_calls.h"
#include "compiler/passes/gpu/libraries/number_functions.h"
#include "compiler/passes/gpu/locks/serialize_locks.h"
#include "compiler/passes/gpu/memory/avoid_heap.h"
#include "compiler/passes/gpu/memory/construct_variables.h"
#include "compiler/passes/gpu/memory/define_host_variables.h"
#include "compiler/passes/gpu/memory/fit_stacks.h"
#include "compiler/passes/gpu/memory/guard_stack_atomics.h"
#include "compiler/passes/gpu/memory/localize_variables.h"
#include "compiler/passes/gpu/memory/share_variables.h"
#include "compiler/passes/gpu/reductions/describe_reductions.h"
#include "compiler/passes/gpu/reductions/lower_reductions.h"
#include "compiler/passes/gpu/reductions/reduce_in_place.h"
#include "compiler/passes/gpu/regions/demote_kernels.h"
#include "compiler/passes/gpu/regions/inline_team_code.h"
#include "compiler/passes/gpu/regions/isolate_kernels.h"
#include "compiler/passes/gpu/regions/lower_loops.h"
#include "compiler/passes/gpu/regions/pass_thread_state.h"
#include "compiler/passes/gpu/regions/read_kernel_environments.h"
#include "compiler/passes/gpu/regions/repair_teams_loop.h"
#include "compiler/passes/gpu/regions/start_kernels.h"
#include "compiler/passes/gpu/shapes/shape_kernels.h"
#include "compiler/passes/gpu/tuning/set_launch_bounds.h"
#include "compiler/passes/gpu/tuning/tune_kernels.h"
#include "compiler/passes/pipeline.h"

namespace ferry::passes {

Passes gpuPasses(const Options& /*options*/) {
  return {
      {"read-kernel-environments", readKernelEnvironments},
      {"describe-reductions", describeReductions},
      {"construct-variables", constructVariables},
      {"canonicalize-math", canonicalizeMath},
      {"lower-library-calls", lowerLibraryCalls},
      {"localize-variables", localizeVariables},
  };
}

Passes gpuPartPasses(const Options& /*options*/) {
  return {
      {"simplify", simplify},
      {"reduce-in-place", reduceInPlace},
      {"fold-wide-reals", foldWideReals},
      {"infer-attributes", inferAttributes},
      {"avoid-heap", avoidHeap},
      {"isolate-kernels", isolateKernels},
      {"repair-teams-loop", repairTeamsLoop},
      {"demote-kernels", demoteKernels},
      // Each kernel now owns the functions that it calls directly, and has a mode that is right
      // for it. The front ends' runtime calls are intact, so a faster shape can be recognised.
      {"shape-kernels", shapeKernels},
      // Modes are final. What is left of OpenMP goes to the device runtime.
      {"inline-team-code", inlineTeamCode},
      {"lower-loops", lowerLoops},
      {"serialize-locks", serializeLocks},
      {"share-variables", shareVariables},
      {"lower-reductions", lowerReductions},
      {"fit-stacks", fitStacks},
      {"start-kernels", startKernels},
      {"link-device-runtime", linkDeviceRuntime},
      {"pass-thread-state", passThreadState},
      // The module is plain GPU code, with no trace of OpenMP.
      {"set-launch-bounds", setLaunchBounds},
      {"link-math", linkMath},
      {"simd-promises", withdrawAllSimdPromises},
      {"optimize", optimizeAndAvoidHeap},
      {"guard-stack-atomics", guardStackAtomics},
      {"tune-kernels", tuneKernels},
      {"number-functions", numberFunctions},
      {"define-host-variables", defineHostVariables},
      {"check-gpu-support", checkGpuSupport},
  };
}

}  // namespace ferry::passes
