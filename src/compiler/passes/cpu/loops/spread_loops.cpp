// Takes each fork whose region is only a loop, and gives a call that hands the back end an
// abi::CpuLoop. The back end then cuts the iterations to suit the cores, and starts no team.
//
// A region that is only a loop is copied twice. One copy stops where the loop would start and
// returns its trip count. The other, the piece, runs a given range with no runtime call in its way.
//
// For a teams region, the parallel loops inside are first inlined as if each team had one thread.
// A combined loop then is one plain loop, whatever num_teams and num_threads were meant for a GPU.
#include "compiler/passes/cpu/loops/spread_loops.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "abi/cpu_runtime.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/loops/loop_only.h"
#include "compiler/passes/cpu/loops/loop_tags.h"
#include "compiler/passes/cpu/loops/worksharing.h"
#include "compiler/passes/openmp/entry_points.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes::cpu {
namespace {

constexpr std::string_view kTidy = "sroa,early-cse,simplifycfg,sroa,early-cse";

bool mayBeOne(const llvm::Value* count) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(count);
  return !constant || constant->isOne();
}

// The region's only construct of this level runs the given range, or else all its iterations.
void runRange(llvm::Function& region, Level level, bool independent, llvm::Value* begin = nullptr,
              llvm::Value* end = nullptr) {
  llvm::DominatorTree dominators(region);
  llvm::LoopInfo loops(dominators);
  Worksharing construct = Worksharing::in(region, level).front();
  if (llvm::Loop* loop = construct.iterationLoop(loops); loop && independent)
    llvm::addStringMetadataToLoop(loop, kIndependentTag, 1);
  construct.runRange(loops, begin, end);
  openmp::eraseCalls(openmp::callsOf(region, Entry::Barrier));
}

bool holdsLoop(llvm::Function& region) {
  return !Worksharing::in(region).empty() ||
         llvm::any_of(Fork::in(region), [](const Fork& fork) { return holdsLoop(fork.region()); });
}

class Spreader {
 public:
  Spreader(const Fork& fork, Context& context)
      : fork_(fork), context_(context), region_(*copyOf(fork.region())) {}
  ~Spreader() { region_.eraseFromParent(); }

  // Returns whether the region became a loop.
  bool run(bool report) {
    SourceLocation where = locationOf(fork_.call());
    std::string obstacle = fork_.level() == Level::Teams ? inlineParallelLoops() : "";
    if (obstacle.empty()) obstacle = obstacleToSpreading(fork_, region_);
    // The teams region around such a loop has been dealt with, and has said why.
    if (fork_.level() == Level::Parallel && !Worksharing::in(region_, Level::Teams).empty())
      return false;
    if (!obstacle.empty()) {
      if (report && holdsLoop(fork_.region()))
        context_.missed(where, "not a plain loop over the cores: " + obstacle);
      return false;
    }
    replaceFork();
    if (report)
      context_.remark(where, flags_ & abi::kCpuLoopReduces
                                 ? "plain loop over the cores, with one private reduction each"
                                 : "plain loop over the cores");
    return true;
  }

 private:
  // Returns the obstacle, if there is one.
  std::string inlineParallelLoops() {
    std::vector<Fork> inner = Fork::in(region_);
    if (inner.empty()) return {};
    for (const Fork& fork : inner)
      if (std::string obstacle = obstacleToSpreading(fork, fork.region()); !obstacle.empty())
        return "in its parallel region, " + obstacle;
    bool combined = isCombined();
    bool may_be_serial =
        llvm::any_of(inner, [](const Fork& fork) { return mayBeOne(fork.count()); });
    flags_ |= combined && !may_be_serial ? abi::kCpuLoopCombined : abi::kCpuLoopMayDecline;
    if (!combined) flags_ |= abi::kCpuLoopHasParallel;
    for (const Fork& fork : inner) {
      llvm::Function& copy = *copyOf(fork.region());
      if (combined && Worksharing::in(copy, Level::Parallel).front().isDynamic())
        flags_ |= abi::kCpuLoopUneven;
      runRange(copy, Level::Parallel, combined || !mayBeOne(fork.count()));
      llvm::IRBuilder<> builder(&fork.call());
      llvm::CallInst* call = callRegion(builder, copy, fork.captures());
      fork.call().eraseFromParent();
      inlineCall(*call);
    }
    unlockPrivateCombines(region_);
    runLlvmPasses(region_, context_, kTidy);
    return {};
  }

  // Then the teams region has no loop over iterations of its own.
  bool isCombined() const { return taggedHeaders(region_, kIterationsTag).empty(); }

  // A function that takes the block of captured values, with the region inlined.
  llvm::Function& wrap(llvm::FunctionType* type, llvm::StringRef suffix) {
    llvm::Function* wrapper = createSibling(region_, type, fork_.region().getName() + suffix);
    llvm::IRBuilder<> builder(&wrapper->getEntryBlock());
    llvm::CallInst* call = fork_.callWithPacked(builder, *copyOf(region_), wrapper->getArg(0));
    llvm::Type* result = type->getReturnType();
    builder.CreateRet(result->isVoidTy() ? nullptr : llvm::Constant::getNullValue(result));
    inlineCall(*call);
    return *wrapper;
  }

  llvm::Function& createCounter(llvm::IRBuilder<>& types) {
    llvm::Function& counter =
        wrap(llvm::FunctionType::get(types.getInt64Ty(), {types.getPtrTy()}, false), ".trips");
    Worksharing construct = Worksharing::in(counter, fork_.level()).front();
    llvm::Value* trips = construct.emitTrips();
    llvm::BasicBlock* block = construct.start().getParent();
    llvm::changeToUnreachable(&construct.start());
    block->getTerminator()->eraseFromParent();
    llvm::IRBuilder<>(block).CreateRet(trips);
    llvm::removeUnreachableBlocks(counter);
    // The path around an empty loop may still combine a reduction, to no effect.
    for (llvm::StringRef name : {kBeginCombine, kEndCombine})
      openmp::eraseCalls(callsIn(counter, name));
    openmp::eraseCalls(openmp::callsOf(counter, Entry::Barrier));
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(counter)))
      if (!isPrivate(instruction) && instruction.use_empty() && !instruction.isTerminator())
        instruction.eraseFromParent();
    return counter;
  }

  llvm::Function& createPiece(llvm::IRBuilder<>& types) {
    llvm::Type* pointer = types.getPtrTy();
    llvm::Function& piece =
        wrap(llvm::FunctionType::get(types.getVoidTy(), {pointer, pointer}, false), ".piece");
    piece.addFnAttr(kPieceAttribute);
    if (flags_ & abi::kCpuLoopHasParallel) piece.addFnAttr(kNestedPieceAttribute);
    llvm::IRBuilder<> builder(&*piece.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    auto field = [&](size_t offset) {
      return builder.CreateLoad(
          builder.getInt64Ty(),
          builder.CreateConstGEP1_64(builder.getInt8Ty(), piece.getArg(1), offset));
    };
    llvm::Value* begin = field(offsetof(abi::CpuPiece, begin));
    llvm::Value* end = field(offsetof(abi::CpuPiece, end));
    if (Worksharing::in(piece, fork_.level()).front().isDynamic()) flags_ |= abi::kCpuLoopUneven;
    runRange(piece, fork_.level(), true, begin, end);
    unlockPrivateCombines(piece);
    orderCombines(piece);
    return piece;
  }

  void orderCombines(llvm::Function& piece) {
    llvm::DominatorTree dominators(piece);
    llvm::LoopInfo loops(dominators);
    for (llvm::CallInst* begin : callsIn(piece, kBeginCombine)) {
      const llvm::Loop* loop = loops.getLoopFor(begin->getParent());
      while (loop && !hasTag(*loop, kIterationsTag)) loop = loop->getParentLoop();
      if (loop) continue;
      llvm::IRBuilder<> builder(begin);
      callRuntime(builder, "__ferry_await_turn", builder.getVoidTy(), {piece.getArg(1)});
      flags_ |= abi::kCpuLoopReduces;
    }
  }

  // An abi::CpuLoop.
  llvm::Constant* describe(llvm::IRBuilder<>& builder, llvm::Function& piece) {
    forgetPrivateCopies(piece);
    runLlvmPasses(piece, context_, kTidy);
    IterationCost cost = iterationCost(piece);
    llvm::Constant* fields = llvm::ConstantStruct::getAnon({&piece, builder.getInt32(flags_),
                                                            builder.getInt32(cost.instructions),
                                                            builder.getInt32(cost.written_bytes)});
    auto* loop = new llvm::GlobalVariable(*piece.getParent(), fields->getType(), true,
                                          llvm::GlobalValue::PrivateLinkage, fields, "ferry.loop");
    loop->setUnnamedAddr(llvm::GlobalValue::UnnamedAddr::Global);
    return loop;
  }

  void replaceFork() {
    llvm::CallInst& fork = fork_.call();
    llvm::Value* captures = fork_.packCaptures();
    llvm::IRBuilder<> builder(&fork);
    llvm::Constant* loop = describe(builder, createPiece(builder));
    llvm::Value* trips = builder.CreateCall(&createCounter(builder), {captures});
    if (fork_.level() == Level::Parallel) {
      callRuntime(builder, "__ferry_spread_parallel", builder.getVoidTy(),
                  {loop, captures, trips, fork_.count()});
      fork.eraseFromParent();
      return;
    }
    llvm::Value* done = callRuntime(builder, "__ferry_spread_teams", builder.getInt32Ty(),
                                    {loop, captures, trips, fork_.count(), fork_.threadLimit()});
    if (flags_ & abi::kCpuLoopMayDecline)
      fork.moveBefore(
          llvm::SplitBlockAndInsertIfThen(builder.CreateIsNull(done), &fork, false)->getIterator());
    else
      fork.eraseFromParent();
  }

  const Fork& fork_;
  Context& context_;
  llvm::Function& region_;  // a working copy
  uint32_t flags_ = 0;
};

}  // namespace

void spreadLoops(llvm::Module& module, Context& context) {
  llvm::SmallPtrSet<llvm::Function*, 8> fallbacks;
  for (Level level : {Level::Teams, Level::Parallel}) {
    for (const Fork& fork : Fork::in(module)) {
      if (fork.level() != level || fork.call().getFunction()->hasOptNone()) continue;
      llvm::Function* region = &fork.region();
      llvm::Function& caller = *fork.call().getFunction();
      bool is_all = openmp::isKernel(caller) && Fork::in(caller).size() == 1;
      if (!Spreader(fork, context).run(!fallbacks.contains(&caller))) continue;
      if (is_all) context.info(caller).mode = abi::KernelMode::PlainLoop;
      if (level == Level::Teams && !region->use_empty()) fallbacks.insert(region);
    }
    runLlvmPasses(module, context, "globaldce");
  }
}

}  // namespace ferry::passes::cpu
