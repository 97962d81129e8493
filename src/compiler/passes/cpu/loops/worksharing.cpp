#include "compiler/passes/cpu/loops/worksharing.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "abi/cpu_runtime.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes::cpu {
namespace {

// Loops are in simplified form, so the only way to the next chunk is through the header.
void stopAfterFirstChunk(llvm::Loop& loop) {
  llvm::BasicBlock* header = loop.getHeader();
  llvm::IRBuilder<> builder(header, header->begin());
  llvm::PHINode* first = builder.CreatePHI(builder.getInt1Ty(), 2, "first_chunk");
  for (llvm::BasicBlock* from : llvm::predecessors(header))
    first->addIncoming(builder.getInt1(!loop.contains(from)), from);
  auto* branch = llvm::cast<llvm::BranchInst>(header->getTerminator());
  builder.SetInsertPoint(branch);
  llvm::Value* condition = branch->getCondition();
  branch->setCondition(loop.contains(branch->getSuccessor(0))
                           ? builder.CreateLogicalAnd(first, condition)
                           : builder.CreateLogicalOr(builder.CreateNot(first), condition));
}

template <typename Access>
bool accesses(const llvm::Value& address, llvm::function_ref<bool(const llvm::BasicBlock*)> where) {
  return llvm::any_of(address.users(), [&](const llvm::User* user) {
    const auto* access = llvm::dyn_cast<Access>(user);
    return access && where(access->getParent());
  });
}

}  // namespace

std::vector<Worksharing> Worksharing::in(llvm::Function& function) {
  std::vector<Worksharing> found;
  llvm::CallInst* dispatch = nullptr;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    for (llvm::Instruction& instruction : *block) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      llvm::StringRef name = call ? externalCallee(*call) : "";
      if (name.starts_with(kStaticInit)) found.push_back({*call, *call});
      if (name.starts_with(kDispatchInit)) dispatch = call;
      if (name.starts_with(kDispatchNext) && dispatch) found.push_back({*dispatch, *call});
    }
  }
  return found;
}

std::vector<Worksharing> Worksharing::in(llvm::Function& function, Level level) {
  std::vector<Worksharing> found = in(function);
  std::erase_if(found, [&](const Worksharing& loop) { return loop.level() != level; });
  return found;
}

llvm::Value* Worksharing::slot(LoopSlot slot) const {
  return next_->getArgOperand(firstSlotOperand(*next_) + slot);
}

int64_t Worksharing::schedule() const {
  return llvm::cast<llvm::ConstantInt>(start_->getArgOperand(kSchedule))->getSExtValue() &
         abi::kScheduleMask;
}

Level Worksharing::level() const {
  bool among_teams = schedule() == abi::kDistribute || schedule() == abi::kDistributeChunked;
  return among_teams ? Level::Teams : Level::Parallel;
}

bool Worksharing::isPlainLoop() const {
  constexpr unsigned kFlagsField = 1, kSectionsFlag = 0x400;
  if (isDynamic()) return schedule() < abi::kStaticChunked + abi::kOrderedOffset;
  const auto* place = llvm::dyn_cast<llvm::GlobalVariable>(start_->getArgOperand(0));
  if (!place || !place->hasInitializer()) return false;
  const llvm::Constant* flags = place->getInitializer()->getAggregateElement(kFlagsField);
  return (flags->getUniqueInteger().getZExtValue() & kSectionsFlag) == 0;
}

llvm::Loop* Worksharing::loopThatReadsStride(const llvm::LoopInfo& loops) const {
  for (const llvm::User* user : slot(kStride)->users()) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(user);
    llvm::Loop* loop = load ? loops.getLoopFor(load->getParent()) : nullptr;
    if (loop && !loop->contains(start_)) return loop;
  }
  return nullptr;
}

// In a combined loop with schedule(static, 1), it is the iterations that step by the stride.
llvm::Loop* Worksharing::chunkLoop(const llvm::LoopInfo& loops) const {
  if (isDynamic()) {
    llvm::Loop* loop = loops.getLoopFor(next_->getParent());
    return loop && !loop->contains(start_) ? loop : nullptr;
  }
  llvm::Loop* loop = loopThatReadsStride(loops);
  if (!loop || level() == Level::Teams) return loop;
  auto inside = [&](const llvm::BasicBlock* block) { return loop->contains(block); };
  return accesses<llvm::StoreInst>(*slot(kUpper), inside) ? loop : nullptr;
}

llvm::Loop* Worksharing::iterationLoop(const llvm::LoopInfo& loops) const {
  llvm::Loop* chunks = chunkLoop(loops);
  for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
    auto in_header = [&](const llvm::BasicBlock* block) { return block == loop->getHeader(); };
    if (loop != chunks && !loop->contains(start_) &&
        accesses<llvm::LoadInst>(*slot(kUpper), in_header))
      return loop;
  }
  return chunks ? nullptr : loopThatReadsStride(loops);
}

llvm::Value* Worksharing::bound(llvm::IRBuilder<>& builder, LoopSlot which) const {
  if (isDynamic()) return start_->getArgOperand(which == kLower ? kDispatchLower : kDispatchUpper);
  return builder.CreateLoad(iterationType(*start_), slot(which));
}

// The front ends skip a loop that has no iterations before they get here.
llvm::Value* Worksharing::emitTrips() const {
  llvm::IRBuilder<> builder(start_);
  llvm::Value* lower = bound(builder, kLower);
  llvm::Value* span = builder.CreateSub(bound(builder, kUpper), lower);
  span = builder.CreateAdd(span, llvm::ConstantInt::get(span->getType(), 1));
  return builder.CreateZExt(span, builder.getInt64Ty());
}

void Worksharing::runRange(const llvm::LoopInfo& loops, llvm::Value* begin,
                           llvm::Value* end) const {
  if (llvm::Loop* chunks = chunkLoop(loops)) stopAfterFirstChunk(*chunks);
  llvm::IRBuilder<> builder(next_);
  llvm::Type* type = iterationType(*start_);
  llvm::Value *lower = bound(builder, kLower), *last = bound(builder, kUpper), *upper = last;
  llvm::Value* one = llvm::ConstantInt::get(type, 1);
  if (begin) {
    upper = builder.CreateSub(builder.CreateAdd(lower, builder.CreateTrunc(end, type)), one);
    lower = builder.CreateAdd(lower, builder.CreateTrunc(begin, type));
  }
  llvm::Value* is_last = begin ? builder.CreateICmpEQ(upper, last) : builder.getTrue();
  builder.CreateStore(builder.CreateZExt(is_last, builder.getInt32Ty()), slot(kIsLast));
  builder.CreateStore(lower, slot(kLower));
  builder.CreateStore(upper, slot(kUpper));
  builder.CreateStore(one, slot(kStride));
  if (isDynamic()) {
    next_->replaceAllUsesWith(builder.getInt32(1));
    next_->eraseFromParent();
  }
  start_->eraseFromParent();
}

}  // namespace ferry::passes::cpu
