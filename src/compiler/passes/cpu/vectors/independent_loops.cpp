#include "compiler/passes/cpu/vectors/independent_loops.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/context.h"
#include "compiler/passes/cpu/loops/hold_updates.h"
#include "compiler/passes/cpu/loops/loop_tags.h"

namespace ferry::passes::cpu {
namespace {

constexpr llvm::StringLiteral kSharedByTeam = "ferry.shared";

bool isSimpleAccess(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) && !instruction.isAtomic() &&
         !instruction.isVolatile();
}

bool isPrivateVariable(const llvm::Value* object) {
  const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(object);
  return variable && !isSharedByTeam(*variable);
}

// A private variable is one place that all of a thread's iterations use in turn.
bool mayBePrivate(const llvm::Value* address, const llvm::Function& function) {
  llvm::SmallVector<const llvm::Value*> objects;
  llvm::getUnderlyingObjects(address, objects, nullptr, 0);
  return llvm::any_of(objects, isPrivateVariable) ||
         llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& local) {
           return isPrivateVariable(&local) && llvm::PointerMayBeCaptured(&local, true);
         });
}

std::string obstacleToIndependence(const llvm::Loop& loop, bool allows_updates = false) {
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      if (!instruction.mayReadOrWriteMemory() || llvm::isAssumeLikeIntrinsic(&instruction))
        continue;
      if (allows_updates && canBeHeld(instruction) &&
          !mayBePrivate(instruction.getOperand(0), *block->getParent()))
        continue;
      if (!isSimpleAccess(instruction))
        return nameOfLine(instruction) + " has a call or an atomic operation";
      const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      if (store && mayBePrivate(store->getPointerOperand(), *block->getParent()))
        return nameOfLine(instruction) + " writes to a private array";
    }
  }
  return {};
}

bool hoistInvariantLoads(llvm::Loop& loop) {
  bool moved = false;
  if (!loop.getLoopPreheader() || !obstacleToIndependence(loop, /*allows_updates=*/true).empty())
    return false;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(*loop.getHeader())) {
    if (instruction.mayHaveSideEffects() && !llvm::isAssumeLikeIntrinsic(&instruction)) break;
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    bool changed = false;
    if (!load || !loop.makeLoopInvariant(load->getPointerOperand(), changed)) continue;
    load->moveBefore(loop.getLoopPreheader()->getTerminator()->getIterator());
    moved = true;
  }
  return moved;
}

// Each unknown distance in bytes between iterations, with the size of the element that it reaches.
llvm::MapVector<llvm::Value*, uint64_t> unknownStrides(llvm::Loop& loop,
                                                       llvm::ScalarEvolution& evolution) {
  llvm::MapVector<llvm::Value*, uint64_t> strides;
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& access : *block) {
      if (!isSimpleAccess(access)) continue;
      const auto* series = llvm::dyn_cast<llvm::SCEVAddRecExpr>(
          evolution.getSCEV(llvm::getLoadStorePointerOperand(&access)));
      while (series && series->getLoop() != &loop)
        series = llvm::dyn_cast<llvm::SCEVAddRecExpr>(series->getStart());
      const auto* step =
          series ? llvm::dyn_cast<llvm::SCEVUnknown>(series->getOperand(1)) : nullptr;
      if (step && series->isAffine())
        strides.insert({step->getValue(), access.getDataLayout()
                                              .getTypeAllocSize(llvm::getLoadStoreType(&access))
                                              .getFixedValue()});
    }
  }
  return strides;
}

bool addContiguousVersion(llvm::Loop& loop, LoopAnalyses& analyses) {
  llvm::BasicBlock *check = loop.getLoopPreheader(), *exit = loop.getExitBlock();
  if (!loop.isLoopSimplifyForm() || !exit || !loop.getExitingBlock()) return false;
  llvm::MapVector<llvm::Value*, uint64_t> strides = unknownStrides(loop, analyses.evolution);
  if (strides.empty()) return false;

  llvm::BasicBlock* strided =
      llvm::SplitBlock(check, check->getTerminator(), &analyses.dominators, &analyses.loops);
  llvm::ValueToValueMapTy copies;
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  llvm::cloneLoopWithPreheader(strided, check, &loop, copies, ".contiguous", &analyses.loops,
                               &analyses.dominators, blocks);
  llvm::IRBuilder<> builder(check->getTerminator());
  llvm::Value* contiguous = builder.getTrue();
  for (auto [stride, size] : strides) {
    llvm::Value* element = llvm::ConstantInt::get(stride->getType(), size);
    contiguous =
        builder.CreateAnd(builder.CreateICmpEQ(builder.CreateFreeze(stride), element), contiguous);
    copies[stride] = element;
  }
  llvm::remapInstructionsInBlocks(blocks, copies);
  llvm::ReplaceInstWithInst(check->getTerminator(),
                            llvm::BranchInst::Create(blocks.front(), strided, contiguous));
  for (llvm::PHINode& phi : exit->phis()) {
    llvm::Value *value = phi.getIncomingValue(0), *copy = copies.lookup(value);
    phi.addIncoming(copy ? copy : value,
                    llvm::cast<llvm::BasicBlock>(copies[phi.getIncomingBlock(0)]));
  }
  return true;
}

}  // namespace

void markSharedByTeam(llvm::AllocaInst& variable) {
  variable.setMetadata(kSharedByTeam, llvm::MDNode::get(variable.getContext(), {}));
}

bool isSharedByTeam(const llvm::AllocaInst& variable) {
  return variable.hasMetadata(kSharedByTeam);
}

bool hoistInvariantLoads(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  bool moved = false;
  for (llvm::Loop* loop : loops.getLoopsInPreorder())
    if (hasTag(*loop, kIndependentTag)) moved |= hoistInvariantLoads(*loop);
  return moved;
}

// Inner loops come first, and one that has two versions is not copied again with an outer one.
bool addContiguousVersions(llvm::Function& function) {
  std::vector<llvm::BasicBlock*> headers = taggedHeaders(function, kIndependentTag), done;
  for (llvm::BasicBlock* header : llvm::reverse(headers)) {
    LoopAnalyses analyses(function);
    llvm::Loop& loop = *analyses.loops.getLoopFor(header);
    auto inside = [&](const llvm::BasicBlock* block) { return loop.contains(block); };
    if (llvm::none_of(done, inside) && addContiguousVersion(loop, analyses)) done.push_back(header);
  }
  return !done.empty();
}

std::string declareIndependent(llvm::Loop& loop) {
  if (std::string obstacle = obstacleToIndependence(loop); !obstacle.empty()) return obstacle;
  llvm::LLVMContext& context = loop.getHeader()->getContext();
  llvm::MDNode* group = llvm::MDNode::getDistinct(context, {});
  for (llvm::BasicBlock* block : loop.blocks())
    for (llvm::Instruction& access : *block)
      if (access.mayReadOrWriteMemory())
        access.setMetadata(
            llvm::LLVMContext::MD_access_group,
            llvm::uniteAccessGroups(access.getMetadata(llvm::LLVMContext::MD_access_group), group));
  llvm::MDNode* parallel = llvm::MDNode::get(
      context, {llvm::MDString::get(context, "llvm.loop.parallel_accesses"), group});
  loop.setLoopID(llvm::makePostTransformationMetadata(context, loop.getLoopID(),
                                                      {"llvm.loop.parallel_accesses"}, {parallel}));
  return {};
}

}  // namespace ferry::passes::cpu
