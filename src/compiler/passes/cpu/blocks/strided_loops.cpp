// On a GPU, neighbouring threads take neighbouring elements and then all move on by a stride. One
// thread at a time would jump through memory, so the team runs the loop, and each of its trips is a
// stretch:
//
//   for (i = first + t; i < n; i += stride)       for (base = first; base < n; base += stride)
//     y[i] = x[i];                           ->     if (base + t < n) y[base + t] = x[base + t];
//
// Thread 0 has the lowest index, and so is the last to leave.
#include "compiler/passes/cpu/blocks/strided_loops.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/cpu/blocks/thread_index.h"
#include "compiler/passes/cpu/regions/constructs.h"

#include "compiler/passes/common/editing.h"

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;

// A variable that outlives a trip is then needed once for each thread.
constexpr uint64_t kLargestVariable = 256;

struct StridedLoop {
  llvm::Loop* loop;
  llvm::PHINode* counter;
  llvm::ICmpInst* test;
  llvm::Value* stride;
  ThreadIndex start;
};

// Its header has only phis, the test and the branch, and is the only way out.
std::optional<StridedLoop> asStridedLoop(llvm::Loop& loop, const TeamValues& team) {
  llvm::BasicBlock *header = loop.getHeader(), *before = loop.getLoopPreheader(), *body = nullptr;
  auto* test = llvm::dyn_cast<llvm::ICmpInst>(header->getFirstNonPHIIt());
  if (!before || !loop.getLoopLatch() || !loop.getLoopLatch()->getSingleSuccessor() ||
      loop.getExitingBlock() != header || !test || !test->hasOneUse() ||
      !match(test->getNextNode(), m_Br(m_Specific(test), m_BasicBlock(body), m_BasicBlock())) ||
      !loop.contains(body) || !body->phis().empty() ||
      !(llvm::ICmpInst::isLT(test->getPredicate()) || llvm::ICmpInst::isLE(test->getPredicate())))
    return std::nullopt;
  auto* counter = llvm::dyn_cast<llvm::PHINode>(test->getOperand(0));
  llvm::Value* stride = nullptr;
  auto inside = [&](const llvm::User* user) {
    return loop.contains(llvm::cast<llvm::Instruction>(user));
  };
  if (!counter || counter->getParent() != header || !llvm::all_of(counter->users(), inside) ||
      !match(counter->getIncomingValueForBlock(loop.getLoopLatch()),
             m_c_Add(m_Specific(counter), m_Value(stride))) ||
      !team.contains(stride) || !team.contains(test->getOperand(1)))
    return std::nullopt;
  // In `for (j = t; j < n; j++)` it is the trips that are neighbours.
  if (match(stride, m_One())) return std::nullopt;
  std::optional<ThreadIndex> start =
      team.asThreadIndex(counter->getIncomingValueForBlock(before), test->isSigned());
  if (!start || start->row_use) return std::nullopt;
  return StridedLoop{&loop, counter, test, stride, *start};
}

// A thread that sits a trip out keeps what it has, which a variable does with no more ado.
void keepInVariables(const StridedLoop& strided, llvm::BasicBlock& body) {
  llvm::Loop& loop = *strided.loop;
  for (llvm::PHINode& phi : llvm::make_early_inc_range(loop.getHeader()->phis())) {
    if (&phi == strided.counter) continue;
    llvm::Value* variable = createLocal(*phi.getFunction(), phi.getType(), "carried");
    for (auto [value, from] : llvm::zip(phi.incoming_values(), phi.blocks()))
      llvm::IRBuilder<>(from->getTerminator()).CreateStore(value, variable);
    auto load_in = [&](llvm::BasicBlock& block) {
      return llvm::IRBuilder<>(&block.front()).CreateLoad(phi.getType(), variable);
    };
    phi.replaceUsesWithIf(load_in(body), [&](llvm::Use& use) {
      return loop.contains(llvm::cast<llvm::Instruction>(use.getUser()));
    });
    replaceAndErase(phi, load_in(*loop.getExitBlock()));
  }
}

void rewrite(const StridedLoop& strided, llvm::Value& thread) {
  llvm::Loop& loop = *strided.loop;
  llvm::BasicBlock *header = loop.getHeader(), *before = loop.getLoopPreheader(),
                   *latch = loop.getLoopLatch();
  llvm::BasicBlock* body = header->getTerminator()->getSuccessor(0);
  llvm::FoldSingleEntryPHINodes(loop.getExitBlock());
  keepInVariables(strided, *body);

  llvm::PHINode& base = *strided.counter;
  bool is_signed = strided.start.is_signed;
  llvm::IRBuilder<> builder(before->getTerminator());
  auto fit = [&](llvm::Value* term) {
    return builder.CreateIntCast(term, base.getType(), is_signed);
  };
  llvm::Value* first = llvm::Constant::getNullValue(base.getType());
  for (llvm::Value* term : strided.start.added) first = builder.CreateAdd(first, fit(term));
  for (llvm::Value* term : strided.start.subtracted) first = builder.CreateSub(first, fit(term));

  llvm::BasicBlock* choice = body->splitBasicBlockBefore(body->begin(), "own_trip");
  llvm::BasicBlock* next = latch->splitBasicBlock(latch->getTerminator(), "next_trip");
  choice->getTerminator()->eraseFromParent();
  builder.SetInsertPoint(choice);
  auto* index = builder.Insert(llvm::BinaryOperator::CreateAdd(&base, fit(&thread)));
  base.replaceUsesWithIf(index, [&](llvm::Use& use) {
    return use.getUser() != index && use.getUser() != strided.test;
  });
  // The guard's range is worked out exactly, and so leaves out any thread for which this wraps.
  is_signed ? index->setHasNoSignedWrap() : index->setHasNoUnsignedWrap();
  builder.CreateCondBr(
      builder.CreateICmp(strided.test->getPredicate(), index, strided.test->getOperand(1)), body,
      next);
  builder.SetInsertPoint(next->getTerminator());
  base.setIncomingValueForBlock(before, first);
  base.setIncomingValueForBlock(next, builder.CreateAdd(&base, strided.stride));
}

bool hasLargeVariable(llvm::Function& function) {
  return llvm::any_of(function.getEntryBlock(), [](const llvm::Instruction& instruction) {
    const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    return variable && variable->getAllocationSize(variable->getDataLayout())->getFixedValue() >
                           kLargestVariable;
  });
}

}  // namespace

bool claimStridedLoop(Stretches& stretches, const PhiSet& varying) {
  if (hasLargeVariable(stretches.function())) return false;
  llvm::DominatorTree dominators(stretches.function());
  llvm::PostDominatorTree later(stretches.function());
  llvm::LoopInfo loops(dominators);
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    llvm::BasicBlock* header = loop->getHeader();
    const Stretch* stretch = stretches.of(header);
    if (!stretch || !stretch->canBeCut() || !stretches.hasAllThreads(*stretch) ||
        !later.dominates(header, &stretch->first()) ||
        loop->getParentLoop() != loops.getLoopFor(&stretch->first()))
      continue;
    std::optional<StridedLoop> strided = asStridedLoop(*loop, {stretches, varying});
    if (!strided || !loop->hasDedicatedExits()) continue;
    rewrite(*strided, stretches.thread());
    stretches.claimLoop(*header);
    return true;
  }
  return false;
}

}  // namespace ferry::passes::cpu
