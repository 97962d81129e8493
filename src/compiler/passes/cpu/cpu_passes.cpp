#include "compiler/passes/common/editing.h"

#include "compiler/passes/checker/split_by_races.h"
#include "compiler/passes/common/blocks_to_stack.h"
#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/common/retry_loops.h"
#include "compiler/passes/common/simd_promises.h"
#include "compiler/passes/cpu/blocks/block_kernels.h"
#include "compiler/passes/cpu/blocks/captures_by_value.h"
#include "compiler/passes/cpu/blocks/sparse_threads.h"
#include "compiler/passes/cpu/blocks/tree_steps.h"
#include "compiler/passes/cpu/image/bind_imports.h"
#include "compiler/passes/cpu/image/catch_crashes.h"
#include "compiler/passes/cpu/image/large_locals.h"
#include "compiler/passes/cpu/loops/hold_updates.h"
#include "compiler/passes/cpu/loops/loop_tags.h"
#include "compiler/passes/cpu/loops/prepare_loops.h"
#include "compiler/passes/cpu/loops/scalar_loops.h"
#include "compiler/passes/cpu/loops/spread_loops.h"
#include "compiler/passes/cpu/loops/uncollapse.h"
#include "compiler/passes/cpu/regions/call_runtime.h"
#include "compiler/passes/cpu/regions/lower_constructs.h"
#include "compiler/passes/cpu/regions/lower_flang_constructs.h"
#include "compiler/passes/cpu/regions/size_teams.h"
#include "compiler/passes/cpu/vectors/use_lanes.h"
#include "compiler/passes/cpu/vectors/vector_math.h"
#include "compiler/passes/cpu/vectors/vector_variants.h"
#include "compiler/passes/cpu/vectors/wide_masks.h"
#include "compiler/passes/pipeline.h"

namespace ferry::passes {
namespace {

// A team's arrays are too short to repay the calls of memcpy and memset that LLVM would make.
void keepThreadLoops(llvm::Module& module) {
  std::vector<llvm::Function*> teams;
  for (llvm::Function& function : module)
    if (!function.isDeclaration() && !cpu::taggedHeaders(function, cpu::kThreadsTag).empty())
      teams.push_back(&function);
  if (teams.empty()) return;
  for (llvm::Function* function : CallGraph(module).callers(teams))
    for (const char* name : {"no-builtin-memcpy", "no-builtin-memset"}) function->addFnAttr(name);
}

// The half of LLVM's pipeline that is the same for every vector unit, so that it runs only once.
// What -O3 adds to it is copies of loops, and each would be compiled three times.
void simplifyFully(llvm::Module& module, Context& context) {
  keepThreadLoops(module);
  std::string pipeline =
      fmt::format("thinlto-pre-link<O{}>,globaldce", std::min(context.options().opt_level, 2U));
  runLlvmPasses(module, context, pipeline);
  auto moves = [](llvm::Function& function) { return moveBlocksToStack(function); };
  if (llvm::count_if(module, moves) != 0) runLlvmPasses(module, context, pipeline);
}

// An update is then one instruction, which lanes can run in turn.
void replaceRetryLoops(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module) {
    bool replaced = false;
    for (auto* swap : instructionsIn<llvm::AtomicCmpXchgInst>(function))
      replaced |= replaceRetryLoop(*swap);
    if (replaced) runLlvmPasses(function, context, "instsimplify,simplifycfg,adce");
  }
}

// These two are the other half, without the unrolling that only makes code longer, and without
// the straight-line vectoriser, which slows a scalar recurrence more often than it helps.
void vectorize(llvm::Module& module, Context& context) {
  if (!context.options().vectorize) return;
  runLlvmPasses(module, context,
                "function(lower-constant-intrinsics,loop(loop-rotate,loop-deletion),loop-vectorize,"
                "infer-alignment,instcombine<no-verify-fixpoint>,simplifycfg,vector-combine)");
}

void unrollAndTidy(llvm::Module& module, Context& context) {
  runLlvmPasses(module, context,
                "function(loop-unroll<O2;no-runtime;no-partial>,sroa,"
                "instcombine<no-verify-fixpoint>,loop-mssa(licm),div-rem-pairs,tailcallelim,"
                "simplifycfg),globaldce");
}

// The checker needs every region to run as it is written.
bool runsAsWritten(const Options& options) { return options.opt_level == 0 || options.sanitize; }

Passes joined(std::initializer_list<Passes> lists) {
  Passes all;
  for (const Passes& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

}  // namespace

Passes cpuPasses(const Options& options) {
  Passes lowering = {
      {"lower-flang-constructs", cpu::lowerFlangConstructs},
      {"lower-constructs", cpu::lowerConstructs},
      // From here on, both front ends' constructs have the form of constructs.h.
  };
  if (runsAsWritten(options))
    return joined(
        {lowering, {{"size-teams", cpu::sizeTeams}, {"call-runtime", cpu::callTheRuntime}}});
  return joined(
      {lowering,
       {
           {"mark-thread-counters", cpu::markThreadCounters},
           {"prepare-loops", cpu::prepareLoops},
           {"spread-loops", cpu::spreadLoops},
           {"size-teams", cpu::sizeTeams},
           {"captures-by-value", cpu::passCapturesByValue},
           {"block-kernels", cpu::loopBlockKernels},
           {"call-runtime", cpu::callTheRuntime},
           // No fork is left, and a region that is only a loop calls the runtime only to combine.
       }});
}

Passes cpuPartPasses(const Options& options) {
  Passes last = {{"large-locals", cpu::moveLargeLocalsToHeap},
                 {"catch-crashes", cpu::catchCrashes}};
  if (runsAsWritten(options))
    return joined({options.sanitize ? Passes{{"split-by-races", checker::splitByRaces}} : Passes(),
                   {{"simd-promises", withdrawAllSimdPromises}, {"optimize", optimize}},
                   last});
  return joined(
      {{
           {"tree-steps", cpu::unrollTreeSteps},
           {"uncollapse", cpu::uncollapseLoops},
           {"simplify", simplifyFully},
           {"sparse-threads", cpu::skipIdleThreads},
           {"retry-loops", replaceRetryLoops},
           {"simd-promises", withdrawFalseSimdPromises},
           {"vector-variants", cpu::addVectorVariants},
           // Nothing is inlined from here on, so each variant stays with its own instructions.
           {"offer-vector-math", cpu::offerVectorMath},
           {"plan-held-updates", cpu::planHeldUpdates},
           {"use-lanes", cpu::useLanes},
           {"vectorize", vectorize},
           {"report-lanes", cpu::reportLanes},
           {"expand-vector-math", cpu::expandVectorMath},
           {"hold-updates", cpu::holdUpdates},
           {"mark-short-loops", cpu::markShortLoops},
           {"unroll-and-tidy", unrollAndTidy},
           {"prefetch-inputs", cpu::prefetchInputs},
           {"shorten-conversions", cpu::shortenConversions},
           {"wide-masks", cpu::widenMasks},
       },
       last});
}

Passes cpuFinalPasses(const Options& options) {
  return joined({cpuPartPasses(options), {{"bind-imports", cpu::bindImports}}});
}

}  // namespace ferry::passes
