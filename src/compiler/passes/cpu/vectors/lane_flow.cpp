// Where all lanes branch alike, the blocks are copied as they are.
//
// Where they may not, the blocks are laid in a line, each with a mask of the lanes that have come
// to it. A branch adds lanes to its targets' masks and blends their values into the targets' phis.
// A block whose mask is empty is skipped, and an inner loop repeats until no lane is at its header.
// Masks and phis are written as variables, for LLVM to promote to registers.
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/cpu/vectors/lane_body.h"

namespace ferry::passes::cpu {
namespace {

std::vector<llvm::BasicBlock*> blocksInOrder(const LanePlan& plan) {
  llvm::LoopBlocksRPO blocks(&plan.loop());
  blocks.perform(&plan.analyses().loops);
  return {blocks.begin(), blocks.end()};
}

// The copy of a block is several where it has a repeated instruction. This gives the last of them.
using LastBlocks = llvm::DenseMap<llvm::BasicBlock*, llvm::BasicBlock*>;

void connectPhi(LaneBody& body, llvm::PHINode& phi, const LastBlocks& last) {
  for (auto [value, block] : llvm::zip(phi.incoming_values(), phi.blocks())) {
    llvm::BasicBlock* from = last.at(block);
    llvm::cast<llvm::PHINode>(body.scalar(&phi))->addIncoming(body.scalar(value), from);
    if (!body.plan().isVarying(&phi)) continue;
    auto* wide = llvm::cast<llvm::PHINode>(body.vector(&phi));
    body.builder().SetInsertPoint(from->getTerminator());
    bool repeated = wide->getBasicBlockIndex(from) >= 0;
    wide->addIncoming(repeated ? wide->getIncomingValueForBlock(from) : body.vector(value), from);
  }
}

class MaskedFlow {
 public:
  explicit MaskedFlow(LaneBody& body)
      : body_(body),
        plan_(body.plan()),
        builder_(body.builder()),
        blocks_(blocksInOrder(plan_)),
        mask_type_(body.widen(builder_.getInt1Ty())) {}

  void emit() {
    for (llvm::BasicBlock* block : blocks_)
      if (plan_.isConditional(*block)) clearMask(*block);
    emitLoop(plan_.loop());
    // A skipped block's values are used only where its lanes would have gone.
    for (llvm::BasicBlock* block : skippable_)
      for (llvm::Instruction& value : llvm::make_early_inc_range(*block))
        if (value.isUsedOutsideOfBlock(block)) llvm::DemoteRegToStack(value);
  }

 private:
  llvm::Value* variable(llvm::Value* owner, llvm::Type* type) {
    llvm::Value*& local = variables_[{owner, type}];
    if (!local)
      local = createLocal(*builder_.GetInsertBlock()->getParent(), type, "lanes.variable");
    return local;
  }
  llvm::Value* read(llvm::Value* owner, llvm::Type* type) {
    return builder_.CreateLoad(type, variable(owner, type));
  }
  void write(llvm::Value* owner, llvm::Value* value) {
    builder_.CreateStore(value, variable(owner, value->getType()));
  }
  void clearMask(llvm::BasicBlock& block) {
    write(&block, llvm::Constant::getNullValue(mask_type_));
  }

  void emitLoop(const llvm::Loop& loop) {
    for (llvm::BasicBlock* block : blocks_) {
      const llvm::Loop* own = plan_.analyses().loops.getLoopFor(block);
      if (own == &loop)
        emitBlock(*block);
      else if (own->getParentLoop() == &loop && own->getHeader() == block)
        emitInnerLoop(*own);
    }
  }

  void emitInnerLoop(const llvm::Loop& loop) {
    llvm::BasicBlock* top = newBlock(plan_, "lanes.again");
    builder_.CreateBr(top);
    builder_.SetInsertPoint(top);
    emitLoop(loop);
    llvm::BasicBlock* after = newBlock(plan_, "lanes.done");
    markWidened(*builder_.CreateCondBr(builder_.CreateOrReduce(read(loop.getHeader(), mask_type_)),
                                       top, after));
    builder_.SetInsertPoint(after);
  }

  void emitBlock(llvm::BasicBlock& block) {
    if (!plan_.isConditional(block)) return emitContents(block, nullptr);
    llvm::Value* mask = read(&block, mask_type_);
    clearMask(block);
    llvm::BasicBlock *taken = newBlock(plan_, "lanes.some"), *after = newBlock(plan_, "lanes.next");
    builder_.CreateCondBr(builder_.CreateOrReduce(mask), taken, after);
    builder_.SetInsertPoint(taken);
    emitContents(block, mask);
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
    for (llvm::BasicBlock* part = taken; part != after; part = *std::prev(llvm::succ_end(part)))
      skippable_.push_back(part);
  }

  void emitContents(llvm::BasicBlock& block, llvm::Value* mask) {
    if (&block != plan_.loop().getHeader()) {
      for (llvm::PHINode& phi : block.phis()) {
        llvm::Value* all = plan_.isVarying(&phi) ? read(&phi, body_.widen(phi.getType())) : nullptr;
        body_.define(&phi, read(&phi, phi.getType()), all);
      }
    }
    body_.emitInstructions(block, mask);
    if (&block == plan_.loop().getLoopLatch()) return;
    if (!mask) mask = llvm::Constant::getAllOnesValue(mask_type_);
    auto* branch = llvm::cast<llvm::BranchInst>(block.getTerminator());
    if (branch->isUnconditional()) return emitEdge(block, *branch->getSuccessor(0), mask);
    llvm::Value* taken = body_.vector(branch->getCondition());
    emitEdge(block, *branch->getSuccessor(0), builder_.CreateLogicalAnd(mask, taken));
    emitEdge(block, *branch->getSuccessor(1),
             builder_.CreateLogicalAnd(mask, builder_.CreateNot(taken)));
  }

  void emitEdge(llvm::BasicBlock& from, llvm::BasicBlock& to, llvm::Value* mask) {
    if (plan_.isConditional(to)) write(&to, builder_.CreateOr(read(&to, mask_type_), mask));
    // Only one edge leads to a loop's header at a time, so there is nothing to blend with.
    bool blends = !plan_.analyses().loops.isLoopHeader(&to);
    for (llvm::PHINode& phi : to.phis()) {
      llvm::Value* value = phi.getIncomingValueForBlock(&from);
      write(&phi, body_.scalar(value));
      if (!plan_.isVarying(&phi)) continue;
      llvm::Value* all = body_.vector(value);
      write(&phi, blends ? builder_.CreateSelect(mask, all, read(&phi, all->getType())) : all);
    }
  }

  LaneBody& body_;
  const LanePlan& plan_;
  llvm::IRBuilder<>& builder_;
  std::vector<llvm::BasicBlock*> blocks_;
  llvm::Type* mask_type_;
  llvm::DenseMap<std::pair<llvm::Value*, llvm::Type*>, llvm::Value*> variables_;
  std::vector<llvm::BasicBlock*> skippable_;
};

}  // namespace

void emitUniformFlow(LaneBody& body) {
  llvm::IRBuilder<>& builder = body.builder();
  const llvm::Loop& loop = body.plan().loop();
  std::vector<llvm::BasicBlock*> blocks = blocksInOrder(body.plan());
  auto move_to = [&](llvm::BasicBlock* block) {
    builder.SetInsertPoint(llvm::cast<llvm::BasicBlock>(body.scalar(block)));
  };
  for (llvm::BasicBlock* block : blocks)
    body.define(block, block == loop.getHeader() ? builder.GetInsertBlock()
                                                 : newBlock(body.plan(), "lanes.body"));
  std::vector<llvm::PHINode*> phis;
  LastBlocks last;
  for (llvm::BasicBlock* block : blocks) {
    move_to(block);
    for (llvm::PHINode& phi : block->phis()) {
      if (block == loop.getHeader()) break;
      llvm::Value* all =
          body.plan().isVarying(&phi) ? builder.CreatePHI(body.widen(phi.getType()), 2) : nullptr;
      body.define(&phi, builder.CreatePHI(phi.getType(), 2), all);
      phis.push_back(&phi);
    }
    body.emitInstructions(*block);
    last[block] = builder.GetInsertBlock();
    if (block == loop.getLoopLatch()) continue;
    llvm::Instruction* branch = body.emitScalar(*block->getTerminator());
    if (branch->hasMetadata(llvm::LLVMContext::MD_loop)) markWidened(*branch);
  }
  for (llvm::PHINode* phi : phis) connectPhi(body, *phi, last);
  builder.SetInsertPoint(last.at(loop.getLoopLatch()));
}

void emitMaskedFlow(LaneBody& body) { MaskedFlow(body).emit(); }

}  // namespace ferry::passes::cpu
