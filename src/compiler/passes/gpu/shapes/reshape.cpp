// Every shape starts by inlining what the front end outlined.
//
//   what the source has                      what runs
//   teams distribute parallel for            no loop, a grid-stride loop or a cross-team reduction
//   teams distribute, and no parallel        the same, with each thread as a team of its own
//   sequential code around parallel          all threads run it, and one has its effects
//   parallel, and no sequential code         its body, inlined
#include "compiler/passes/gpu/shapes/reshape.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/fortran/array_sums.h"
#include "compiler/passes/gpu/flatten.h"
#include "compiler/passes/gpu/memory/avoid_heap.h"
#include "compiler/passes/gpu/reductions/reduction_call.h"
#include "compiler/passes/gpu/shapes/arrays/share_arrays.h"
#include "compiler/passes/gpu/shapes/batch_loads.h"
#include "compiler/passes/gpu/shapes/guard_sequential_code.h"
#include "compiler/passes/gpu/shapes/narrow_divisions.h"
#include "compiler/passes/gpu/shapes/strided_loops.h"
#include "compiler/passes/gpu/shapes/team_variables.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

namespace match = llvm::PatternMatch;
using abi::KernelMode;
using abi::ReductionScope;

// Whether the host, which sizes the grid, computes the same value: it does from arguments that are
// passed by value, but its copy of anything in memory may be stale.
bool hostKnows(llvm::Value* value) {
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (!instruction) return true;
  return !llvm::isa<llvm::PHINode, llvm::AllocaInst>(instruction) &&
         !instruction->mayReadOrWriteMemory() && !openmp::isRuntimeCall(*instruction) &&
         llvm::all_of(instruction->operands(), hostKnows);
}

void finishLoops(llvm::Function& kernel, uint64_t bytes_in_flight = 0) {
  for (const StridedLoop& loop : StridedLoop::allIn(kernel)) {
    narrowDivisions(loop.index());
    if (bytes_in_flight != 0) batchLoads(loop, bytes_in_flight);
    loop.finish();
  }
}

class Shaper {
 public:
  Shaper(llvm::Function& kernel, abi::KernelInfo& info, const KernelFacts& facts, Context& context)
      : kernel_(kernel), info_(info), facts_(facts), context_(context) {}

  Reshaped variants() const { return variants_; }

  Obstacle run() {
    inlineOutlined(kernel_, facts_.forking);
    if (!facts_.forks) return makeThreadsTeams();
    return info_.mode == KernelMode::Generic ? makeSpmd() : flattenSpmd();
  }

 private:
  Obstacle makeThreadsTeams() {
    if (facts_.has_num_teams) return "it has a num_teams clause";
    if (!facts_.needs_real_teams.empty()) return facts_.needs_real_teams;
    if (strideDistributeLoops(kernel_, {Sharing::Grid}) != 1 ||
        !openmp::callsOf(kernel_, Entry::TeamsInit).empty())
      return "it has a dist_schedule clause, or several distribute loops";
    serializeThreadLoops(kernel_);
    removeBookkeeping();
    simplifyKernel();
    // Many more threads would hold that memory at once.
    if (willUseHeap(kernel_, facts_.allocating, context_)) return "it calls malloc";
    if (callsOutsideLoop()) return "each team makes a call outside the distribute loop";
    info_.threads_are_teams = true;
    info_.max_threads = kUsualThreads;
    finishGridLoop(/*whole_blocks=*/true);
    return {};
  }

  Obstacle flattenSpmd() {
    std::vector<openmp::Parallel> regions = openmp::Parallel::in(kernel_);
    if (regions.size() != 1) return "its parallel region is out of sight";
    boundThreadsBy(regions);
    llvm::Value* threads = threadsOf(regions.front());
    inlineRegion(regions.front(), threads);
    inlineOutlined(kernel_);
    bool combined =
        strideCallbackCombinedLoops(kernel_, threads) || strideClangCombinedLoop(kernel_, threads);
    if (threads && !combined) return "its parallel region has an if or num_threads clause";
    if (!combined && !facts_.has_ordered_loop) strideThreadLoops(kernel_);
    removeBookkeeping();
    simplifyKernel();
    scopeReductions();
    if (combined) {
      finishGridLoop(/*whole_blocks=*/threads == nullptr);
      return {};
    }
    if (facts_.distributes)
      missed(
          "the kernel is not a grid-stride loop, because it has a schedule or dist_schedule "
          "clause");
    shareArrays(kernel_, /*has_sequential_code=*/false, info_, context_);
    finishLoops(kernel_, bytesInFlight());
    return {};
  }

  Obstacle makeSpmd() {
    if (!facts_.needs_main_thread.empty()) return facts_.needs_main_thread;
    // Flang's loops have no schedule to keep to, and hide the parallel regions until they are
    // written.
    if (facts_.sees_launch_shape.empty() || !openmp::callsOf(kernel_, Entry::TeamsLoop).empty())
      strideDistributeLoops(kernel_, {Sharing::Teams});
    inlineOutlined(kernel_, facts_.forking);
    pinTeamVariables(kernel_);
    std::vector<openmp::Parallel> regions = openmp::Parallel::in(kernel_);
    boundThreadsBy(regions);
    for (openmp::Parallel region : regions) {
      if (threadsOf(region)) return "a parallel region has an if or num_threads clause";
      inlineRegion(region, nullptr);
    }
    inlineOutlined(kernel_);
    strideCallbackCombinedLoops(kernel_, nullptr);
    if (!facts_.has_ordered_loop) strideThreadLoops(kernel_);
    removeBookkeeping();
    simplifyKernel();
    scopeReductions();
    copyUnwrittenVariables(kernel_, context_);
    shareArrays(kernel_, /*has_sequential_code=*/true, info_, context_);
    if (!placeTeamVariables(kernel_, context_))
      return "the variables that a team's threads share do not fit in shared memory";
    guardSequentialCode(kernel_);
    combineInstructions(kernel_, context_);
    finishLoops(kernel_, bytesInFlight());
    info_.mode = KernelMode::GenericMadeSpmd;
    return {};
  }

  void missed(const std::string& why) const { context_.missed(locationOf(info_), why); }

  // What each resident thread must be loading at once to keep the memory busy.
  uint64_t bytesInFlight() const { return context_.arch().isa == abi::Isa::Nvptx ? 32 : 16; }

  void simplifyKernel() {
    runLlvmPasses(kernel_, context_, "sroa,early-cse,simplifycfg,sroa,early-cse,instsimplify,adce");
  }

  // When all regions ask for the same number of threads, a block need have no more.
  void boundThreadsBy(llvm::ArrayRef<openmp::Parallel> regions) {
    auto asked = llvm::map_range(regions, [](auto region) { return region.threads(); });
    auto* threads = regions.empty() ? nullptr : llvm::dyn_cast<llvm::ConstantInt>(*asked.begin());
    if (!threads || threads->getSExtValue() <= 0 || !llvm::all_equal(asked) ||
        facts_.sees_thread_limit)
      return;
    if (info_.max_threads == 0 || threads->getZExtValue() < info_.max_threads)
      info_.max_threads = std::min<uint64_t>(threads->getZExtValue(), abi::kLargestBlock);
  }

  // How many threads its clauses leave the region; null for the whole block.
  llvm::Value* threadsOf(openmp::Parallel region) const {
    llvm::Value *allowed = *region.condition(), *asked = region.threads();
    auto* constant = llvm::dyn_cast<llvm::ConstantInt>(asked);
    uint32_t bound = info_.max_threads != 0 ? info_.max_threads : abi::kLargestBlock;
    if (match::match(allowed, match::m_One()) && constant && constant->getZExtValue() >= bound)
      return nullptr;
    llvm::IRBuilder<> builder(&region.call());
    llvm::Value* all = blockThreads(builder);
    llvm::Value* wanted = builder.CreateSelect(builder.CreateIsNull(asked), all, asked);
    return builder.CreateSelect(builder.CreateIsNull(allowed), builder.getInt32(1),
                                builder.CreateBinaryIntrinsic(llvm::Intrinsic::umin, wanted, all));
  }

  static void inlineRegion(openmp::Parallel region, llvm::Value* threads) {
    llvm::IRBuilder<> builder(&region.call());
    inlineParallelRegion(region, threads ? threads : blockThreads(builder));
  }

  // The calls that the device runtime would answer with a constant, or with nothing.
  void removeBookkeeping() {
    for (openmp::TargetRegion start : openmp::TargetRegion::in(kernel_)) start.admitAllThreads();
    openmp::eraseCalls(openmp::callsOf(
        kernel_, {Entry::ThreadNumber, Entry::TargetDeinit, Entry::TeamsFini, Entry::ThreadsFini}));
    for (llvm::CallInst* call : openmp::callsOf(kernel_, Entry::BlockThreads)) {
      llvm::IRBuilder<> builder(call);
      replaceAndErase(*call, blockThreads(builder));
    }
    llvm::DenseSet<llvm::Instruction*> parallel = parallelCode(kernel_);
    for (llvm::CallInst* call : openmp::callsOf(kernel_, Entry::Barrier)) {
      llvm::IRBuilder<> builder(call);
      if (parallel.contains(call)) blockBarrier(builder);
      call->eraseFromParent();
    }
  }

  bool callsOutsideLoop() {
    llvm::DominatorTree dominators(kernel_);
    std::vector<StridedLoop> loops = StridedLoop::allIn(kernel_);
    if (loops.empty()) return true;
    llvm::LoopInfo nest(dominators);
    llvm::Loop* loop = nest.getLoopFor(loops.front().step->getParent());
    return !loop || llvm::any_of(llvm::instructions(kernel_), [&](llvm::Instruction& instruction) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      return call && !loop->contains(call) && !call->doesNotReturn() &&
             externalCallee(*call) != kReduce && !externalCallee(*call).starts_with(kTeamsArray) &&
             llvm::isModSet(sharedAccessOf(*call));
    });
  }

  // Where every thread has a copy for the teams reduction, it merges its own part of a parallel
  // reduction into that. The threads then meet once, however often the region runs.
  void scopeReductions() {
    llvm::DenseSet<llvm::Instruction*> parallel = parallelCode(kernel_);
    bool once_per_thread = false;
    for (const ReductionCall& reduction : ReductionCall::allIn(kernel_)) {
      if (!reduction.crossesTeams()) continue;
      once_per_thread = info_.mode != KernelMode::Generic || parallel.contains(&reduction.call());
      reduction.setScope(once_per_thread ? ReductionScope::Grid : ReductionScope::BlocksToAll);
    }
    for (const ReductionCall& reduction : ReductionCall::allIn(kernel_)) {
      if (reduction.crossesTeams()) continue;
      bool alone = !parallel.contains(&reduction.call());
      if (alone || (once_per_thread && llvm::none_of(reduction.mergeWrites(), [](auto* write) {
                      return llvm::isModSet(sharedAccessOf(*write));
                    })))
        reduction.skip();
      else
        reduction.setScope(ReductionScope::Block);
    }
  }

  Obstacle whyALoopIsNeeded(const StridedLoop& loop, bool whole_blocks) const {
    if (info_.threads_are_teams) return "the host may not know its trip count";
    if (!whole_blocks) return "it has an if or num_threads clause";
    if (facts_.has_num_teams) return "it has a num_teams clause";
    if (!facts_.sees_launch_shape.empty()) return facts_.sees_launch_shape;
    if (llvm::isa<llvm::Constant>(loop.end()) && !loop.countFitsInt())
      return "it has more iterations than a grid has threads";
    if (!hostKnows(loop.end())) return "its bounds are read from device memory";
    return {};
  }

  void finishGridLoop(bool whole_blocks) {
    // The construct has no code outside its loop for a barrier to order.
    openmp::eraseCalls(callsIn(kernel_, kBlockBarrier));
    for (llvm::Argument& parameter : kernel_.args()) parameter.addAttr(llvm::Attribute::NoUndef);
    combineInstructions(kernel_, context_);
    if (context_.arch().isa == abi::Isa::Nvptx) batchUnevenLoops(kernel_);
    bool reduces = !ReductionCall::allIn(kernel_).empty() ||
                   !callsIn(kernel_, kTeamsArray).empty() ||
                   !callsIn(kernel_, kRegionArray).empty();
    info_.mode = reduces ? KernelMode::CrossTeamReduction : KernelMode::GridStride;
    std::vector<StridedLoop> loops = StridedLoop::allIn(kernel_);
    if (loops.size() == 1 && !reduces) return dropLoopIfPossible(loops.front(), whole_blocks);
    shareArrays(kernel_, /*has_sequential_code=*/false, info_, context_);
    finishLoops(kernel_, bytesInFlight());
  }

  void dropLoopIfPossible(const StridedLoop& loop, bool whole_blocks) {
    if (Obstacle obstacle = whyALoopIsNeeded(loop, whole_blocks); !obstacle.empty()) {
      missed("the kernel keeps its grid-stride loop, because " + obstacle);
      return finishLoops(kernel_);
    }
    if (!loop.countFitsInt()) {
      variants_.strided = copyOf(kernel_);
      finishLoops(*variants_.strided);
      lowerRegionMarkers(*variants_.strided);
    }
    narrowDivisions(loop.index());
    // What suits AMD's GPUs has not been measured.
    if (context_.arch().isa == abi::Isa::Nvptx && info_.max_threads == kUsualThreads)
      variants_.wide = makeWideVariant(kernel_, kUsualThreads, context_);
    loop.finishWithoutLoop();
    info_.mode = KernelMode::NoLoop;
  }

  llvm::Function& kernel_;
  abi::KernelInfo& info_;
  const KernelFacts& facts_;
  Context& context_;
  Reshaped variants_;
};

}  // namespace

Reshaped reshape(llvm::Function& kernel, abi::KernelInfo& info, const KernelFacts& facts,
                 Context& context) {
  Shaper shaper(kernel, info, facts, context);
  Obstacle obstacle = shaper.run();
  if (obstacle.empty()) lowerRegionMarkers(kernel);
  Reshaped result = shaper.variants();
  result.obstacle = obstacle;
  return result;
}

}  // namespace ferry::passes
