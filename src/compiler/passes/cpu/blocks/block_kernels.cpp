// A block kernel is written as for CUDA: each of a team's hundreds of threads does a little, by its
// number, and they meet at barriers. This pass takes the parallel forks of such kernels, and puts
// loops over the threads in their place (see thread_loops.cpp), so that one core runs a whole team.
//
// The original stays for the launches that the loops do not suit: those with another team size than
// the loops were built for, and those with too few teams for the cores.
#include "compiler/passes/cpu/blocks/block_kernels.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "abi/cpu_runtime.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/cpu/blocks/one_thread.h"
#include "compiler/passes/cpu/blocks/thread_loops.h"
#include "compiler/passes/cpu/loops/loop_only.h"
#include "compiler/passes/cpu/loops/loop_tags.h"
#include "compiler/passes/cpu/loops/worksharing.h"
#include "compiler/passes/cpu/regions/region_effects.h"
#include "compiler/passes/cpu/vectors/independent_loops.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;

// Null for a clause that is not a constant; 0 for none.
std::optional<uint32_t> constantClause(llvm::Value* clause) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(clause);
  if (!constant) return std::nullopt;
  return std::clamp<int64_t>(constant->getSExtValue(), 0, abi::kCpuLargestTeam);
}

bool changesTeamSize(const llvm::Function* function) {
  constexpr llvm::StringLiteral kRoutines[] = {"omp_set_num_threads", "omp_set_nested",
                                               "omp_set_max_active_levels",
                                               "omp_set_teams_thread_limit"};
  return llvm::is_contained(kRoutines, function->getName());
}

// No other core sees a variable of this team's. Its threads' updates then do depend on each other.
void lowerTeamAtomics(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
    const llvm::Value* object =
        update ? llvm::getUnderlyingObject(update->getPointerOperand()) : nullptr;
    if (!llvm::isa_and_nonnull<llvm::AllocaInst>(object) ||
        llvm::PointerMayBeCaptured(object, true) ||
        update->getOrdering() != llvm::AtomicOrdering::Monotonic)
      continue;
    for (llvm::Loop* loop = loops.getLoopFor(update->getParent()); loop;
         loop = loop->getParentLoop())
      if (hasTag(*loop, kIndependentTag) || hasTag(*loop, "llvm.loop.parallel_accesses"))
        loop->setLoopID(llvm::makePostTransformationMetadata(
            function.getContext(), loop->getLoopID(),
            {kIndependentTag, "llvm.loop.parallel_accesses"}, {}));
    llvm::lowerAtomicRMWInst(update);
  }
}

// A num_threads that is meant for a GPU only cuts the loops of such a region into crumbs.
bool onlySharesLoops(llvm::Function& region) {
  std::vector<Worksharing> loops = Worksharing::in(region);
  auto is_barrier = [](const llvm::Instruction& one) { return openmp::calls(one, Entry::Barrier); };
  return !loops.empty() && !effectsOf(region, is_barrier).may_wait &&
         llvm::none_of(loops,
                       [&](const Worksharing& loop) { return mayCarryPrivateState(region, loop); });
}

void dropThreadCounts(llvm::Function& function) {
  for (const Fork& fork : Fork::in(function))
    if (fork.level() == Level::Teams)
      dropThreadCounts(fork.region());
    else if (constantClause(fork.count()) > 1 && onlySharesLoops(fork.region()))
      fork.dropCount();
}

// The parallel regions of one teams region, or of a kernel that has none.
class Team {
 public:
  // `limit` is the thread limit that the loops may count on, or 0.
  Team(llvm::Function& function, uint32_t limit, bool like_gpu, Context& context)
      : function_(function), limit_(limit), like_gpu_(like_gpu), context_(context) {}

  // Returns whether any region became loops. `alone` says that no other team runs beside this one.
  bool convert(bool alone) {
    for (llvm::Instruction& instruction : function_.getEntryBlock())
      if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
        markSharedByTeam(*variable);
    bool any = false;
    for (const Fork& fork : Fork::in(function_)) any |= convert(fork, alone);
    if (!any) return false;
    runLlvmPasses(function_, context_, "sroa,early-cse,simplifycfg");
    unlockPrivateCombines(function_);
    lowerTeamAtomics(function_);
    return true;
  }

  bool unbounded() const { return unbounded_; }

 private:
  llvm::Value* emitSize(llvm::IRBuilder<>& builder, llvm::Value* clause) const {
    llvm::Value* most = builder.getInt32(limit_);
    if (limit_ == 0) most = callRuntime(builder, "omp_get_thread_limit", builder.getInt32Ty());
    llvm::Value* fewer = builder.CreateAnd(builder.CreateICmpSGT(clause, builder.getInt32(0)),
                                           builder.CreateICmpSLT(clause, most));
    return builder.CreateSelect(fewer, clause, most);
  }

  bool convert(const Fork& fork, bool alone) {
    // With no clause, a kernel that cannot tell has only a thread for each core.
    std::optional<uint32_t> clause = constantClause(fork.count());
    if (fork.level() != Level::Parallel || fork.region().hasOptNone() ||
        (!like_gpu_ && clause.value_or(0) == 0))
      return false;
    uint32_t most = limit_ != 0 ? limit_ : abi::kCpuLargestTeam;
    if (clause.value_or(0) != 0) most = std::min(most, *clause);
    uint32_t size = limit_ != 0 && clause ? most : 0;

    llvm::Function& function = createOneThread(fork, size, context_);
    llvm::IRBuilder<> builder(&fork.call());
    ThreadLoops loops{obstacleToTakingTurns(function)};
    llvm::Argument *any_size = function.arg_end() - 1, *thread = any_size - 1;
    if (loops.obstacle.empty())
      loops = loopOverThreads(
          *thread, size != 0 ? *builder.getInt32(size) : *static_cast<llvm::Value*>(any_size),
          most);
    if (loops.obstacle.empty() && alone && loops.unbounded)
      loops.obstacle = "its only team may have work for all the cores";
    SourceLocation where = locationOf(fork.call());
    if (!loops.obstacle.empty()) {
      function.eraseFromParent();
      context_.missed(where, "a team's threads do not become loops: " + loops.obstacle);
      return false;
    }
    context_.remark(where, "block kernel: a team runs on one core, as loops over its threads");
    unbounded_ |= loops.unbounded;
    llvm::SmallVector<llvm::Value*> arguments = fork.captures();
    arguments.append({builder.getInt32(0), emitSize(builder, fork.count())});
    llvm::CallInst* call = builder.CreateCall(&function, arguments);
    fork.call().eraseFromParent();
    inlineCall(*call);
    return true;
  }

  llvm::Function& function_;
  uint32_t limit_;
  bool like_gpu_;
  Context& context_;
  bool unbounded_ = false;
};

// What the launch will probably give as the thread limit, where the fork has no clause; else 0.
uint32_t expectedLimit(const Fork& teams, const llvm::Function& kernel) {
  if (!match(teams.threadLimit(), m_Zero())) return 0;
  return std::min<uint64_t>(kernel.getFnAttributeAsParsedInteger("omp_target_thread_limit"),
                            abi::kCpuLargestTeam);
}

bool convertTeams(const Fork& teams, llvm::Function& kernel, bool like_gpu, Context& context) {
  uint32_t limit = constantClause(teams.threadLimit()).value_or(0);
  uint32_t expected = expectedLimit(teams, kernel);
  llvm::Function& copy = *copyOf(teams.region());
  Team team(copy, limit != 0 ? limit : expected, like_gpu, context);
  if (!team.convert(false)) {
    copy.eraseFromParent();
    return false;
  }

  llvm::IRBuilder<> builder(&teams.call());
  llvm::Value* suits = builder.getTrue();
  if (team.unbounded())
    suits = builder.CreateIsNotNull(
        callRuntime(builder, "__ferry_teams_fill_cores", builder.getInt32Ty(), {teams.count()}));
  if (expected != 0) {
    llvm::Value* given = callRuntime(builder, "omp_get_thread_limit", builder.getInt32Ty());
    suits = builder.CreateAnd(builder.CreateICmpEQ(given, builder.getInt32(expected)), suits);
  }
  llvm::Instruction *with_loops = nullptr, *as_written = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(suits, &teams.call(), &with_loops, &as_written);
  builder.SetInsertPoint(with_loops);
  Fork::create(builder, Level::Teams, copy, teams.count(), teams.threadLimit(), teams.captures());
  teams.call().moveBefore(as_written->getIterator());
  return true;
}

bool convertKernel(llvm::Function& kernel, const Fork& first, Context& context) {
  if (llvm::any_of(reachedFrom(kernel), changesTeamSize)) return false;
  bool like_gpu = context.info(kernel).max_threads != 0;
  if (!like_gpu) dropThreadCounts(kernel);
  bool converted =
      first.level() == Level::Parallel
          ? Team(kernel, 0, like_gpu, context).convert(true)
          : !first.region().hasOptNone() && convertTeams(first, kernel, like_gpu, context);
  runLlvmPasses(kernel, context, "simplifycfg");
  return converted;
}

}  // namespace

void loopBlockKernels(llvm::Module& module, Context& context) {
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    std::vector<Fork> forks = Fork::in(*kernel);
    if (forks.empty() || kernel->hasOptNone()) continue;
    SourceLocation where = locationOf(forks[0].call());
    bool converted = convertKernel(*kernel, forks[0], context);
    abi::KernelMode& mode = context.info(*kernel).mode;
    if (mode == abi::KernelMode::PlainLoop) continue;
    if (converted)
      mode = abi::KernelMode::Block;
    else
      context.remark(where, "general region, with all its teams and threads");
  }
  runLlvmPasses(module, context, "globaldce");
}

}  // namespace ferry::passes::cpu
