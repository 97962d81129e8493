#include "compiler/passes/cpu/blocks/stretches.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes::cpu {
namespace {

using Blocks = llvm::SetVector<llvm::BasicBlock*>;

// All that can be reached from the block's successors, up to but without the blocks to stop at.
Blocks blocksAfter(llvm::BasicBlock& block, llvm::function_ref<bool(llvm::BasicBlock*)> stop) {
  Blocks reached;
  auto follow = [&](llvm::BasicBlock* from) {
    for (llvm::BasicBlock* next : llvm::successors(from))
      if (!stop(next)) reached.insert(next);
  };
  follow(&block);
  for (size_t index = 0; index < reached.size(); index++) follow(reached[index]);
  return reached;
}

// A new block on one edge.
llvm::BasicBlock* insertOnEdge(llvm::Instruction& branch, unsigned index, const char* name) {
  llvm::BasicBlock *from = branch.getParent(), *to = branch.getSuccessor(index);
  auto* block = llvm::BasicBlock::Create(to->getContext(), name, to->getParent(), to);
  llvm::BranchInst::Create(to, block)->setDebugLoc(branch.getDebugLoc());
  branch.setSuccessor(index, block);
  for (llvm::PHINode& phi : to->phis()) phi.setIncomingBlock(phi.getBasicBlockIndex(from), block);
  return block;
}

bool holds(const llvm::BasicBlock& block, llvm::StringRef callee) {
  return externalCallee(block.front()) == callee;
}

}  // namespace

bool isMeetingPoint(const llvm::Instruction& instruction) {
  llvm::StringRef name = externalCallee(instruction);
  return openmp::calls(instruction, Entry::Barrier) || name == kBeginCombine || name == kEndCombine;
}

bool Stretch::canBeCut() const {
  return !combines && llvm::none_of(blocks, [](const llvm::BasicBlock* block) {
    return llvm::any_of(*block, [](const llvm::Instruction& instruction) {
      return openmp::calls(instruction, Entry::Critical);
    });
  });
}

Stretches::Stretches(llvm::Function& function, llvm::Argument& thread, llvm::Value& size)
    : function_(function), thread_(thread), size_(size) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  for (llvm::Instruction& local : llvm::make_early_inc_range(entry))
    if (llvm::isa<llvm::AllocaInst>(local)) local.moveBefore(entry.begin());
  entry.splitBasicBlock(entry.getFirstNonPHIOrDbgOrAlloca());
  team_blocks_.insert(&entry);
  for (llvm::Instruction* instruction :
       llvm::to_vector(llvm::make_pointer_range(llvm::instructions(function))))
    if (llvm::isa<llvm::ReturnInst>(instruction) || isMeetingPoint(*instruction))
      claimFrom(*instruction);
  settle();
}

void Stretches::claimLoop(llvm::BasicBlock& header) {
  claimHead(header);
  settle();
}

// A branch that becomes the team's makes new places where paths meet, and the other way round.
void Stretches::settle() {
  for (bool changed = true; changed;) {
    changed = claimBranches();
    startStretches();
    changed |= claimMerges();
  }
  collect();
}

bool Stretches::hasAllThreads(const Stretch& stretch) const {
  auto [begin, end] = stretch.threads.along;
  return stretch.threads.row_length == 0 && end == &size_ &&
         begin == llvm::ConstantInt::get(size_.getType(), 0);
}

bool Stretches::isTeamValue(const llvm::Value* value) const {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (!instruction) return value != &thread_;
  return !of(instruction->getParent()) && !llvm::isa<llvm::AllocaInst>(instruction);
}

// Gives the instruction a block of the team's to itself.
llvm::BasicBlock* Stretches::claimFrom(llvm::Instruction& instruction) {
  llvm::BasicBlock* block = instruction.getParent()->splitBasicBlock(&instruction, "team");
  if (!instruction.isTerminator()) block->splitBasicBlock(instruction.getNextNode());
  team_blocks_.insert(block);
  return block;
}

// Only the block's phis stay in it.
void Stretches::claimHead(llvm::BasicBlock& block) {
  block.splitBasicBlock(block.getFirstNonPHIIt());
  team_blocks_.insert(&block);
}

// Those that have a block of the team's on only some of their paths.
bool Stretches::claimBranches() {
  llvm::PostDominatorTree later(function_);
  std::vector<llvm::Instruction*> branches;
  for (llvm::BasicBlock& block : function_) {
    if (block.getTerminator()->getNumSuccessors() < 2 || team_blocks_.contains(&block)) continue;
    llvm::BasicBlock* join = later.getNode(&block)->getIDom()->getBlock();
    Blocks between = blocksAfter(block, [&](llvm::BasicBlock* next) { return next == join; });
    if (llvm::any_of(between, [&](llvm::BasicBlock* one) { return team_blocks_.contains(one); }))
      branches.push_back(block.getTerminator());
  }
  for (llvm::Instruction* branch : branches) claimFrom(*branch);
  return !branches.empty();
}

// Those that can be entered from more than one stretch.
bool Stretches::claimMerges() {
  llvm::DominatorTree dominators(function_);
  llvm::SmallPtrSet<llvm::BasicBlock*, 32> sources(llvm::from_range, team_blocks_);
  sources.insert_range(llvm::make_first_range(starts_));
  llvm::ForwardIDFCalculator frontier(dominators);
  frontier.setDefiningBlocks(sources);
  llvm::SmallVector<llvm::BasicBlock*> merges;
  frontier.calculate(merges);
  llvm::erase_if(merges, [&](llvm::BasicBlock* block) { return team_blocks_.contains(block); });
  for (llvm::BasicBlock* block : merges) claimHead(*block);
  return !merges.empty();
}

// On each edge that leaves a block of the team's: a block for the team to get ready in, and then
// the first of a stretch.
void Stretches::startStretches() {
  for (llvm::BasicBlock* block : llvm::to_vector(team_blocks_)) {
    llvm::Instruction& branch = *block->getTerminator();
    for (unsigned index = 0; index < branch.getNumSuccessors(); index++) {
      llvm::BasicBlock* next = branch.getSuccessor(index);
      if (starts_.contains(next) || starts_.contains(next->getSingleSuccessor())) continue;
      starts_[insertOnEdge(branch, index, "stretch")] = {
          .along = {llvm::ConstantInt::get(size_.getType(), 0), &size_}};
      team_blocks_.insert(insertOnEdge(branch, index, "team"));
    }
  }
}

void Stretches::collect() {
  stretches_.clear();
  owners_.clear();
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_))
    if (starts_.contains(block))
      stretches_.push_back({block->getSinglePredecessor(), {}, starts_.lookup(block)});
  for (Stretch& stretch : stretches_)
    complete_ &= collect(stretch, *stretch.before->getSingleSuccessor());

  Blocks combining;
  for (llvm::BasicBlock* block : team_blocks_)
    if (holds(*block, kBeginCombine))
      combining.set_union(
          blocksAfter(*block, [](llvm::BasicBlock* next) { return holds(*next, kEndCombine); }));
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal<llvm::Function*>(&function_)) {
    if (!of(block)) continue;
    Stretch& stretch = stretches_[of(block) - stretches_.data()];
    stretch.blocks.push_back(block);
    stretch.combines |= combining.contains(block);
  }
  for (Stretch& stretch : stretches_) {
    auto leaving = llvm::find_if(stretch.blocks, [&](llvm::BasicBlock* block) {
      return team_blocks_.contains(block->getSingleSuccessor());
    });
    if (complete_) std::rotate(leaving, leaving + 1, stretch.blocks.end());
  }
}

// Finds its blocks, and gives it a last one.
bool Stretches::collect(Stretch& stretch, llvm::BasicBlock& start) {
  Blocks blocks =
      blocksAfter(start, [&](llvm::BasicBlock* next) { return team_blocks_.contains(next); });
  blocks.insert(&start);
  Blocks leaving, targets;
  for (llvm::BasicBlock* block : blocks) {
    owners_[block] = &stretch;
    if (llvm::succ_empty(block)) return false;
    for (llvm::BasicBlock* next : llvm::successors(block))
      if (team_blocks_.contains(next)) leaving.insert(block), targets.insert(next);
  }
  if (targets.size() != 1) return false;
  if (leaving.size() > 1 || !leaving[0]->getSingleSuccessor())
    owners_[llvm::SplitBlockPredecessors(targets[0], leaving.getArrayRef(), ".end")] = &stretch;
  return true;
}

void Stretches::separate(llvm::BasicBlock& block, llvm::BasicBlock& join,
                         llvm::function_ref<Threads(llvm::Instruction* at)> threads) {
  Threads outer = of(&block)->threads;
  // The branch may test more than the thread's number, so it goes into the new stretch.
  llvm::BasicBlock* inner = block.splitBasicBlock(block.getTerminator());
  llvm::ConstantFoldTerminator(inner);
  llvm::BasicBlock* choice = insertOnEdge(*block.getTerminator(), 0, "team");
  team_blocks_.insert(choice);
  claimHead(join);
  Threads some = threads(choice->getTerminator());
  llvm::IRBuilder<> builder(choice->getTerminator());
  llvm::Value* any = builder.CreateICmpSLT(some.along.begin, some.along.end);
  if (some.row_length != 0)
    any = builder.CreateAnd(any, builder.CreateICmpSLT(some.rows.begin, some.rows.end));
  builder.CreateCondBr(any, inner, &join);
  choice->getTerminator()->eraseFromParent();
  startStretches();
  starts_[choice->getTerminator()->getSuccessor(0)->getSingleSuccessor()] = some;
  starts_[join.getSingleSuccessor()->getSingleSuccessor()] = outer;
  collect();
}

}  // namespace ferry::passes::cpu
