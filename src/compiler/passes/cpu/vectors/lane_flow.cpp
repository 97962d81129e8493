// Where all lanes branch alike, the blocks are copied as they are.
//
// In a region where they may not, the blocks are laid in a line, each with a mask of the lanes that
// have come to it. A branch adds lanes to its targets' masks and blends their values into the
// targets' phis. A block whose mask is empty is skipped, and an inner loop repeats until no lane is
// at its header. Masks and phis are written as variables, for LLVM to promote to registers.
#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/cpu/vectors/lane_body.h"

namespace ferry::passes::cpu {
namespace {

std::vector<llvm::BasicBlock*> blocksInOrder(const LanePlan& plan) {
  llvm::LoopBlocksRPO blocks(&plan.loop());
  blocks.perform(&plan.analyses().loops);
  return {blocks.begin(), blocks.end()};
}

// Where a copied edge comes from, and what it brings to each phi at its end.
struct Arrival {
  llvm::BasicBlock* from;
  llvm::DenseMap<llvm::PHINode*, std::pair<llvm::Value*, llvm::Value*>> blended;  // after a region
};

// By the original block that the edge leaves, or for a region by its entry.
using Arrivals = llvm::DenseMap<llvm::BasicBlock*, Arrival>;

void connectPhi(LaneBody& body, llvm::PHINode& phi, const Arrivals& arrivals) {
  auto* first = llvm::cast<llvm::PHINode>(body.scalar(&phi));
  auto* wide = body.plan().isVarying(&phi) ? llvm::cast<llvm::PHINode>(body.vector(&phi)) : nullptr;
  for (auto [value, block] : llvm::zip(phi.incoming_values(), phi.blocks())) {
    llvm::BasicBlock* entry = body.plan().regions().entryAround(*block);
    const auto& [from, blended] = arrivals.at(entry ? entry : block);
    bool repeated = first->getBasicBlockIndex(from) >= 0;
    if (auto both = blended.find(&phi); both != blended.end()) {
      if (repeated) continue;
      first->addIncoming(both->second.first, from);
      wide->addIncoming(both->second.second, from);
      continue;
    }
    first->addIncoming(body.scalar(value), from);
    if (!wide) continue;
    body.builder().SetInsertPoint(from->getTerminator());
    wide->addIncoming(repeated ? wide->getIncomingValueForBlock(from) : body.vector(value), from);
  }
}

// Such a block costs less than a mispredicted branch around it, and is harmless with no lane.
bool runsEvenIfIdle(const llvm::BasicBlock& block, const LanePlan& plan) {
  constexpr size_t kShortBlock = 16;
  return block.size() <= kShortBlock && llvm::all_of(block, [&](const llvm::Instruction& step) {
           if (llvm::isa<llvm::PHINode>(step) || step.isTerminator()) return true;
           return plan.isVarying(&step) && !isMathCall(step) && !step.mayReadFromMemory() &&
                  llvm::isSafeToSpeculativelyExecute(&step);
         });
}

class MaskedFlow {
 public:
  explicit MaskedFlow(LaneBody& body)
      : body_(body),
        plan_(body.plan()),
        builder_(body.builder()),
        all_blocks_(blocksInOrder(plan_)),
        mask_type_(body.widen(builder_.getInt1Ty())) {}

  // From the end of the entry's instructions to the exit.
  Arrival emit(LaneRegion region) {
    blocks_.clear();
    for (llvm::BasicBlock* block : all_blocks_)
      if (plan_.regions().entryAround(*block) == region.entry) blocks_.push_back(block);
    for (llvm::BasicBlock* block : blocks_) {
      if (plan_.isConditional(*block)) clearMask(*block);
      forgetPhis(*block);
    }
    forgetPhis(*region.exit);
    emitEdges(*region.entry, nullptr);
    emitLoop(*plan_.analyses().loops.getLoopFor(region.entry));
    Arrival arrival;
    arrival.from = builder_.GetInsertBlock();
    for (llvm::PHINode& phi : region.exit->phis())
      arrival.blended[&phi] = {read(&phi, phi.getType()), read(&phi, body_.widen(phi.getType()))};
    builder_.CreateBr(llvm::cast<llvm::BasicBlock>(body_.scalar(region.exit)));
    return arrival;
  }

  // A skipped block's values are used only where its lanes would have gone.
  void finish() {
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
  // Or the values of the region's last run would be kept, to be blended with.
  void forgetPhis(llvm::BasicBlock& block) {
    for (llvm::PHINode& phi : block.phis())
      if (plan_.isVarying(&phi)) write(&phi, llvm::PoisonValue::get(body_.widen(phi.getType())));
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
    if (runsEvenIfIdle(block, plan_)) return emitContents(block, mask);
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
    for (llvm::PHINode& phi : block.phis()) {
      llvm::Value* all = plan_.isVarying(&phi) ? read(&phi, body_.widen(phi.getType())) : nullptr;
      body_.define(&phi, read(&phi, phi.getType()), all);
    }
    body_.emitInstructions(block, mask);
    emitEdges(block, mask);
  }

  void emitEdges(llvm::BasicBlock& block, llvm::Value* mask) {
    if (!mask) mask = llvm::Constant::getAllOnesValue(mask_type_);
    auto divert = [&](llvm::Value* taken, llvm::BasicBlock* target) {
      emitEdge(block, *target, builder_.CreateLogicalAnd(mask, taken));
      mask = builder_.CreateLogicalAnd(mask, builder_.CreateNot(taken));
    };
    if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(block.getTerminator())) {
      for (auto& each : choice->cases())
        divert(builder_.CreateICmpEQ(body_.vector(choice->getCondition()),
                                     body_.vector(each.getCaseValue())),
               each.getCaseSuccessor());
      return emitEdge(block, *choice->getDefaultDest(), mask);
    }
    auto* branch = llvm::cast<llvm::BranchInst>(block.getTerminator());
    if (branch->isConditional())
      divert(body_.vector(branch->getCondition()), branch->getSuccessor(0));
    emitEdge(block, *branch->getSuccessor(branch->getNumSuccessors() - 1), mask);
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
  std::vector<llvm::BasicBlock*> all_blocks_;
  std::vector<llvm::BasicBlock*> blocks_;  // inside the region at hand
  llvm::Type* mask_type_;
  llvm::DenseMap<std::pair<llvm::Value*, llvm::Type*>, llvm::Value*> variables_;
  std::vector<llvm::BasicBlock*> skippable_;
};

}  // namespace

void emitFlow(LaneBody& body) {
  llvm::IRBuilder<>& builder = body.builder();
  const llvm::Loop& loop = body.plan().loop();
  const LaneRegions& regions = body.plan().regions();
  std::vector<llvm::BasicBlock*> blocks = blocksInOrder(body.plan());
  std::erase_if(blocks, [&](llvm::BasicBlock* block) { return regions.entryAround(*block); });
  auto move_to = [&](llvm::BasicBlock* block) {
    builder.SetInsertPoint(llvm::cast<llvm::BasicBlock>(body.scalar(block)));
  };
  for (llvm::BasicBlock* block : blocks)
    body.define(block, block == loop.getHeader() ? builder.GetInsertBlock()
                                                 : newBlock(body.plan(), "lanes.body"));
  std::vector<llvm::PHINode*> phis;
  Arrivals arrivals;
  MaskedFlow masked(body);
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
    if (llvm::BasicBlock* exit = regions.exitOf(*block)) {
      arrivals[block] = masked.emit({block, exit});
      continue;
    }
    arrivals[block].from = builder.GetInsertBlock();
    if (block == loop.getLoopLatch()) continue;
    llvm::Instruction* branch = body.emitScalar(*block->getTerminator());
    if (branch->hasMetadata(llvm::LLVMContext::MD_loop)) markWidened(*branch);
  }
  for (llvm::PHINode* phi : phis) connectPhi(body, *phi, arrivals);
  masked.finish();
  builder.SetInsertPoint(arrivals.at(loop.getLoopLatch()).from);
}

}  // namespace ferry::passes::cpu
