// Flang hands the runtime a loop's body, so there the loop is simply written around a call of it.
//
// Clang writes the loop itself, after a call that narrows its bounds to the caller's first chunk:
//
//   init(&lower, &upper, &stride)
//   for (; lower <= upper; lower += stride, upper += stride)      only for some kinds
//     for (i = lower; i <= upper; i++)
//
// Here the chunk is the whole range and the loop over chunks runs once, while the inner loop gets a
// new start, test and step. In a combined construct the loop over chunks holds the parallel region,
// so that region, and its reduction, are entered once.
#include "compiler/passes/gpu/shapes/strided_loops.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/gpu/flatten.h"
#include "compiler/passes/gpu/reductions/reduction_call.h"
#include "compiler/passes/openmp/loops.h"

namespace ferry::passes {
namespace {

namespace match = llvm::PatternMatch;

constexpr llvm::StringLiteral kStep = "__ferry_step_";

using openmp::CallbackLoop;
using openmp::WorksharingLoop;

struct Range {
  llvm::Value* first;
  llvm::Value* stride;
  llvm::Value* end;
  bool counts_in_int = false;
};

// No grid has 2^31 threads, but for one that has a thread for each iteration.
Range rangeOf(llvm::IRBuilder<>& builder, Sharing sharing, llvm::Value* end) {
  llvm::Value* threads = sharing.threads ? sharing.threads : blockThreads(builder);
  Range range{threadInBlock(builder), threads, end};
  if (sharing.threads)
    range.end = builder.CreateSelect(builder.CreateICmpULT(range.first, threads), end,
                                     llvm::Constant::getNullValue(end->getType()));
  if (sharing.among == Sharing::Nobody) {
    range.first = builder.getInt32(0);
    range.stride = builder.getInt32(1);
  } else if (sharing.among == Sharing::Teams) {
    range.first = blockInGrid(builder);
    range.stride = gridBlocks(builder);
  } else if (sharing.among == Sharing::Grid) {
    range.first =
        builder.CreateNUWAdd(builder.CreateNUWMul(blockInGrid(builder), threads), range.first);
    range.stride = builder.CreateNUWMul(gridBlocks(builder), threads);
  }
  range.first = builder.CreateZExt(range.first, end->getType());
  range.stride = builder.CreateZExt(range.stride, end->getType());
  return range;
}

llvm::Value* createStep(llvm::IRBuilder<>& builder, llvm::PHINode& index, const Range& range) {
  llvm::Type* type = index.getType();
  llvm::CallInst* step =
      callRuntime(builder, (kStep + llvm::Twine(type->getIntegerBitWidth())).str(), type,
                  {&index, range.stride, range.end, builder.getInt1(range.counts_in_int)});
  step->setDoesNotAccessMemory();
  return step;
}

void writeCallbackLoop(CallbackLoop loop, Sharing sharing) {
  llvm::CallInst& call = loop.call();
  llvm::IRBuilder<> builder(&call);
  Range range = rangeOf(builder, sharing, loop.trips());
  llvm::BasicBlock* before = call.getParent();
  llvm::BasicBlock* header = before->splitBasicBlock(&call, "loop");
  llvm::BasicBlock* body = header->splitBasicBlock(&call, "iteration");
  llvm::BasicBlock* after = body->splitBasicBlock(call.getNextNode(), "loop.end");

  header->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(header);
  llvm::PHINode* index = builder.CreatePHI(range.end->getType(), 2, "index");
  builder.CreateCondBr(builder.CreateICmpULT(index, range.end), body, after);

  builder.SetInsertPoint(&call);
  llvm::CallInst* iteration = loop.callBody(builder, index);
  index->addIncoming(range.first, before);
  index->addIncoming(sharing.among == Sharing::Nobody ? builder.CreateNUWAdd(index, range.stride)
                                                      : createStep(builder, *index, range),
                     body);
  body->getTerminator()->setSuccessor(0, header);

  loop.erase();
  inlineCall(*iteration);
}

// Flang leaves the barrier after a loop to the runtime. The end of the region or a reduction serves
// as well, if nothing that another thread could see comes first.
bool needsClosingBarrier(llvm::CallInst& loop) {
  for (llvm::Instruction* next = loop.getNextNode();;) {
    llvm::StringRef callee = externalCallee(*next);
    if (callee == kEndRegion || callee == kReduce) return false;
    if (llvm::isModOrRefSet(sharedAccessOf(*next))) return true;
    if (next->isTerminator() && !next->getParent()->getUniqueSuccessor()) return true;
    next = next->isTerminator() ? &next->getSuccessor(0)->front() : next->getNextNode();
  }
}

bool loads(llvm::Value* value, llvm::Value* variable) {
  auto* load = llvm::dyn_cast<llvm::LoadInst>(value);
  return load && load->getPointerOperand()->stripPointerCasts() == variable->stripPointerCasts();
}

// A loop that tests for its end first, and nowhere else.
struct PlainLoop {
  llvm::BasicBlock* entry = nullptr;
  llvm::BasicBlock* latch = nullptr;
  llvm::BranchInst* test = nullptr;

  static std::optional<PlainLoop> from(const llvm::Loop& loop) {
    PlainLoop plain{loop.getLoopPredecessor(), loop.getLoopLatch(),
                    llvm::dyn_cast<llvm::BranchInst>(loop.getHeader()->getTerminator())};
    if (!plain.entry || !plain.latch || !plain.test || !plain.test->isConditional() ||
        !llvm::isa<llvm::ICmpInst>(plain.test->getCondition()) ||
        !loop.contains(plain.test->getSuccessor(0)) || loop.contains(plain.test->getSuccessor(1)))
      return std::nullopt;
    return plain;
  }

  void runOnce() const {
    llvm::IRBuilder<> builder(&test->getParent()->front());
    llvm::PHINode* first_time = builder.CreatePHI(builder.getInt1Ty(), 2);
    first_time->addIncoming(builder.getTrue(), entry);
    first_time->addIncoming(builder.getFalse(), latch);
    test->setCondition(first_time);
  }
};

struct ClangLoop {
  WorksharingLoop init;
  llvm::PHINode* index;
  PlainLoop iterations;
  std::optional<PlainLoop> chunks;
};

// The loop whose index starts at the lower bound. Nothing if the front end made several of it.
std::optional<ClangLoop> findLoop(WorksharingLoop init) {
  llvm::DominatorTree dominators(*init->getFunction());
  llvm::LoopInfo loops(dominators);
  std::vector<ClangLoop> found;
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    for (llvm::PHINode& phi : loop->getHeader()->phis()) {
      auto starts = [&](llvm::Value* value) { return loads(value, init.slot(kLower)); };
      if (loop->contains(&init.call()) || llvm::none_of(phi.incoming_values(), starts)) continue;
      std::optional<PlainLoop> iterations = PlainLoop::from(*loop), chunks;
      if (llvm::Loop* outer = loop->getParentLoop(); outer && !outer->contains(&init.call())) {
        chunks = PlainLoop::from(*outer);
        if (!chunks) return std::nullopt;
      }
      if (!iterations) return std::nullopt;
      auto tested = match::m_ZExtOrSExtOrSelf(match::m_Specific(&phi));
      if (match::match(iterations->test->getCondition(), match::m_ICmp(tested, match::m_Value())))
        found.push_back({init, &phi, *iterations, chunks});
    }
  }
  return found.size() == 1 ? std::optional(found.front()) : std::nullopt;
}

// Returns whether this thread has the last iteration.
llvm::Value* rewrite(const ClangLoop& loop, Sharing sharing) {
  llvm::IRBuilder<> builder(&loop.init.call());
  llvm::Type* type = loop.index->getType();
  llvm::Value *zero = llvm::ConstantInt::get(type, 0), *one = llvm::ConstantInt::get(type, 1);
  llvm::Value* upper = builder.CreateLoad(type, loop.init.slot(kUpper));
  llvm::Value* end = builder.CreateAdd(upper, one);
  if (loop.init.isSigned()) end = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, end, zero);
  Range range = rangeOf(builder, sharing, end);
  range.counts_in_int = loop.init.isSigned() && loop.init.indexType()->isIntegerTy(32);
  range.first = builder.CreateBinaryIntrinsic(llvm::Intrinsic::uadd_sat, range.first,
                                              builder.CreateLoad(type, loop.init.slot(kLower)));
  llvm::Value* past_a_step =
      builder.CreateURem(builder.CreateSub(upper, range.first), range.stride);
  llvm::Value* is_last =
      builder.CreateZExt(builder.CreateAnd(builder.CreateICmpULT(range.first, range.end),
                                           builder.CreateIsNull(past_a_step)),
                         builder.getInt32Ty());
  builder.CreateStore(is_last, loop.init.slot(kIsLast));
  builder.CreateStore(zero, loop.init.slot(kStride));
  loop.init->eraseFromParent();

  builder.SetInsertPoint(loop.iterations.test);
  loop.iterations.test->setCondition(builder.CreateICmpULT(loop.index, range.end));
  builder.SetInsertPoint(loop.iterations.latch->getTerminator());
  loop.index->setIncomingValueForBlock(loop.iterations.entry, range.first);
  loop.index->setIncomingValueForBlock(loop.iterations.latch,
                                       createStep(builder, *loop.index, range));
  if (loop.chunks) loop.chunks->runOnce();
  return is_last;
}

// Clang's default on a GPU: one iteration at a time for each thread.
std::optional<ClangLoop> findCyclicLoop(WorksharingLoop init) {
  return init.dealsSingly(abi::kStaticChunked) ? findLoop(init) : std::nullopt;
}

}  // namespace

unsigned strideDistributeLoops(llvm::Function& kernel, Sharing sharing) {
  unsigned count = 0;
  for (CallbackLoop loop : CallbackLoop::in(kernel, Entry::TeamsLoop)) {
    writeCallbackLoop(loop, sharing);
    count++;
  }
  for (WorksharingLoop init : WorksharingLoop::in(kernel, Entry::TeamsInit)) {
    bool cyclic = init.dealsSingly(abi::kDistributeChunked);
    if (init.passesChunksOn() || (!cyclic && init.schedule() != abi::kDistribute)) continue;
    std::optional<ClangLoop> loop = findLoop(init);
    if (!loop) continue;
    rewrite(*loop, sharing);
    count++;
  }
  return count;
}

void strideThreadLoops(llvm::Function& kernel) {
  llvm::DenseSet<llvm::Instruction*> parallel = parallelCode(kernel);
  auto outside = [&](auto loop) { return !parallel.contains(&loop.call()); };
  auto callbacks = CallbackLoop::in(kernel, Entry::ThreadsLoop);
  auto inits = WorksharingLoop::in(kernel, Entry::ThreadsInit);
  std::erase_if(callbacks, outside);
  std::erase_if(inits, outside);
  for (CallbackLoop loop : callbacks) {
    llvm::IRBuilder<> builder(loop->getNextNode());
    if (loop.endsWithBarrier() && needsClosingBarrier(loop.call())) blockBarrier(builder);
    writeCallbackLoop(loop, {Sharing::Threads});
  }
  for (WorksharingLoop init : inits)
    if (std::optional<ClangLoop> loop = findCyclicLoop(init)) rewrite(*loop, {Sharing::Threads});
}

void serializeThreadLoops(llvm::Function& kernel) {
  for (CallbackLoop loop : CallbackLoop::in(kernel, Entry::ThreadsLoop))
    writeCallbackLoop(loop, {Sharing::Nobody});
  for (const ReductionCall& reduction : ReductionCall::allIn(kernel))
    if (!reduction.crossesTeams()) reduction.skip();
}

bool strideClangCombinedLoop(llvm::Function& kernel, llvm::Value* threads) {
  auto outer_inits = WorksharingLoop::in(kernel, Entry::TeamsInit);
  auto inner_inits = WorksharingLoop::in(kernel, Entry::ThreadsInit);
  if (outer_inits.size() != 1 || inner_inits.size() != 1 || !outer_inits[0].dealsOneChunkPerBlock())
    return false;
  std::optional<ClangLoop> outer = findLoop(outer_inits[0]), inner = findCyclicLoop(inner_inits[0]);
  if (!outer || !inner) return false;

  // The thread with the last iteration copies lastprivate variables out of both constructs.
  auto* is_last = llvm::cast<llvm::Instruction>(rewrite(*inner, {Sharing::Grid, threads}));
  llvm::IRBuilder<>(is_last->getNextNode()).CreateStore(is_last, outer->init.slot(kIsLast));
  llvm::IRBuilder<>(&outer->init.call())
      .CreateStore(llvm::ConstantInt::get(outer->index->getType(), 0), outer->init.slot(kStride));
  outer->init->eraseFromParent();
  outer->iterations.runOnce();
  return true;
}

bool strideCallbackCombinedLoops(llvm::Function& kernel, llvm::Value* threads) {
  std::vector<CallbackLoop> loops = CallbackLoop::in(kernel, Entry::CombinedLoop);
  for (CallbackLoop loop : loops) writeCallbackLoop(loop, {Sharing::Grid, threads});
  return !loops.empty();
}

std::vector<StridedLoop> StridedLoop::allIn(llvm::Function& kernel) {
  std::vector<StridedLoop> loops;
  for (llvm::CallInst* step : callsIn(kernel, kStep)) loops.push_back({step});
  return loops;
}

bool StridedLoop::countFitsInt() const {
  return match::match(step->getArgOperand(3), match::m_One()) ||
         llvm::computeKnownBits(end(), step->getDataLayout()).countMaxActiveBits() < 32;
}

void StridedLoop::finish() const {
  llvm::IRBuilder<> builder(step);
  llvm::Value* from = &index();
  replaceAndErase(*step, stepCannotWrap() ? builder.CreateNUWAdd(from, stride())
                                          : builder.CreateBinaryIntrinsic(llvm::Intrinsic::uadd_sat,
                                                                          from, stride()));
}

void StridedLoop::finishWithoutLoop() const {
  llvm::DominatorTree dominators(*step->getFunction());
  llvm::LoopInfo loops(dominators);
  llvm::Loop* loop = loops.getLoopFor(step->getParent());
  llvm::BasicBlock* entry =
      loop && loop->isLoopInvariant(end()) ? loop->getLoopPredecessor() : nullptr;
  llvm::IRBuilder<> builder(entry ? entry->getTerminator() : step);
  callRuntime(builder, "__ferry_check_grid_covers", builder.getVoidTy(),
              builder.CreateTrunc(end(), builder.getInt32Ty()));
  replaceAndErase(*step, llvm::Constant::getAllOnesValue(step->getType()));
}

}  // namespace ferry::passes
