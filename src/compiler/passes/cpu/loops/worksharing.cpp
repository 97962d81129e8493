#include "compiler/passes/cpu/loops/worksharing.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

#include "compiler/passes/openmp/loops.h"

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
  std::optional<openmp::WorksharingLoop> dispatch;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function)) {
    for (llvm::Instruction& instruction : *block) {
      auto call = openmp::WorksharingLoop::of(instruction);
      if (!call) continue;
      if (call->entry() == Entry::ThreadsInit) found.push_back({*call, *call});
      if (call->entry() == Entry::DispatchInit) dispatch = call;
      if (call->entry() == Entry::DispatchNext && dispatch) found.push_back({*dispatch, *call});
    }
  }
  return found;
}

std::vector<Worksharing> Worksharing::in(llvm::Function& function, Level level) {
  std::vector<Worksharing> found = in(function);
  std::erase_if(found, [&](const Worksharing& loop) { return loop.level() != level; });
  return found;
}

llvm::Loop* Worksharing::loopThatReadsStride(const llvm::LoopInfo& loops) const {
  for (const llvm::User* user : slot(kStride)->users()) {
    const auto* load = llvm::dyn_cast<llvm::LoadInst>(user);
    llvm::Loop* loop = load ? loops.getLoopFor(load->getParent()) : nullptr;
    if (loop && !loop->contains(&start())) return loop;
  }
  return nullptr;
}

// In a combined loop with schedule(static, 1), it is the iterations that step by the stride.
llvm::Loop* Worksharing::chunkLoop(const llvm::LoopInfo& loops) const {
  if (isDynamic()) {
    llvm::Loop* loop = loops.getLoopFor(next_->getParent());
    return loop && !loop->contains(&start()) ? loop : nullptr;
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
    if (loop != chunks && !loop->contains(&start()) &&
        accesses<llvm::LoadInst>(*slot(kUpper), in_header))
      return loop;
  }
  return chunks ? nullptr : loopThatReadsStride(loops);
}

llvm::Value* Worksharing::bound(llvm::IRBuilder<>& builder, LoopSlot which) const {
  if (isDynamic()) return start_.bound(which);
  return builder.CreateLoad(start_.indexType(), slot(which));
}

// The front ends skip a loop that has no iterations before they get here.
llvm::Value* Worksharing::emitTrips() const {
  llvm::IRBuilder<> builder(&start());
  llvm::Value* lower = bound(builder, kLower);
  llvm::Value* span = builder.CreateSub(bound(builder, kUpper), lower);
  span = builder.CreateAdd(span, llvm::ConstantInt::get(span->getType(), 1));
  return builder.CreateZExt(span, builder.getInt64Ty());
}

void Worksharing::runRange(const llvm::LoopInfo& loops, llvm::Value* begin,
                           llvm::Value* end) const {
  if (llvm::Loop* chunks = chunkLoop(loops)) stopAfterFirstChunk(*chunks);
  llvm::IRBuilder<> builder(&next_.call());
  llvm::Type* type = start_.indexType();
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
  if (isDynamic()) replaceAndErase(next_.call(), builder.getInt32(1));
  start_->eraseFromParent();
}

}  // namespace ferry::passes::cpu
