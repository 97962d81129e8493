// Takes loops that may wait for another thread, and gives loops that yield to it from time to time.
//
// The threads of a team take turns on one host thread, so one that spins would keep the thread
// that it waits for from ever running. Each loop with no known end therefore spends a budget on
// its back edges, and calls the simulator when that is gone.
#include "compiler/passes/sim/preempt_loops.h"

#include <llvm/Analysis/CFG.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/passes/common/loop_analyses.h"
#include "compiler/passes/sim/builder.h"

namespace ferry::passes::sim {
namespace {

using abi::sim::Team;

// A loop that polls memory gives way sooner than one that computes.
constexpr int64_t kPollingCost = 64;

struct BackEdge {
  llvm::BasicBlock* from;
  llvm::BasicBlock* to;
  bool polls = false;
  bool only_waits = false;
  llvm::BasicBlock* way_in = nullptr;  // null where there are several
};

llvm::Value* polledAddress(llvm::Instruction& instruction) {
  if (!instruction.isAtomic() && !instruction.isVolatile()) return nullptr;
  if (instruction.use_empty()) return nullptr;
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) return load->getPointerOperand();
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
    return instruction.getOperand(0);
  return nullptr;
}

bool polls(const llvm::Loop& loop) {
  for (llvm::BasicBlock* block : loop.blocks())
    if (llvm::any_of(*block, polledAddress)) return true;
  return false;
}

bool isSleep(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call && call->getCalledFunction()->getName().ends_with("sleep");
}

// Whether a value in the loop is the same each time round, as long as memory is.
bool isSteady(const llvm::Value* value, const llvm::Loop& loop, unsigned depth = 0) {
  constexpr unsigned kMaxDepth = 8;
  if (loop.isLoopInvariant(value)) return true;
  if (depth == kMaxDepth || llvm::isa<llvm::PHINode, llvm::CallBase>(value)) return false;
  return llvm::all_of(llvm::cast<llvm::Instruction>(value)->operands(),
                      [&](const llvm::Value* input) { return isSteady(input, loop, depth + 1); });
}

// True of `while (!flag) spins++`, whose state never repeats, and yet which cannot end by itself.
bool onlyWaits(const llvm::Loop& loop) {
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      bool reads = llvm::isa<llvm::LoadInst, llvm::FenceInst>(instruction) || isSleep(instruction);
      if (instruction.mayWriteToMemory() && !reads) return false;
      if (instruction.isTerminator() && !isSteady(&instruction, loop)) return false;
    }
  }
  return true;
}

std::vector<BackEdge> edgesToPreempt(llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> all;
  llvm::FindFunctionBackedges(function, all);
  if (all.empty()) return {};
  LoopAnalyses analyses(function);

  std::vector<BackEdge> edges;
  for (auto [from, to] : all) {
    BackEdge edge{const_cast<llvm::BasicBlock*>(from), const_cast<llvm::BasicBlock*>(to)};
    if (analyses.loops.isLoopHeader(to)) {
      llvm::Loop& loop = *analyses.loops.getLoopFor(to);
      edge.polls = polls(loop);
      edge.way_in = loop.getLoopPredecessor();
      edge.only_waits = edge.way_in && onlyWaits(loop);
      bool counted = !llvm::isa<llvm::SCEVCouldNotCompute>(
          analyses.evolution.getSymbolicMaxBackedgeTakenCount(&loop));
      if (counted && !edge.polls) continue;
    }
    edges.push_back(edge);
  }
  return edges;
}

void preempt(const BackEdge& edge) {
  if (edge.only_waits) {
    Builder before(*edge.way_in->getTerminator());
    before.setField(offsetof(Team, progressed), before.getInt8(1));
  }
  llvm::Instruction* branch = edge.from->getTerminator();
  if (branch->getNumSuccessors() > 1) {
    llvm::DebugLoc place = branch->getDebugLoc();
    branch = llvm::SplitEdge(edge.from, edge.to)->getTerminator();
    branch->setDebugLoc(place);
  }
  Builder builder(*branch);
  llvm::Value* left = builder.CreateSub(builder.field(offsetof(Team, budget), builder.getInt64Ty()),
                                        builder.getInt64(edge.polls ? kPollingCost : 1));
  builder.setField(offsetof(Team, budget), left);
  builder.continueIfRarely(builder.CreateIsNeg(left));
  builder.call(Hook::Preempt, {builder.getInt32(edge.only_waits)});
}

void notePolls(llvm::Function& function) {
  for (llvm::Instruction* instruction : instructionsIn<llvm::Instruction>(function)) {
    llvm::Value* address = polledAddress(*instruction);
    if (!address || llvm::isa<llvm::AllocaInst>(address->stripPointerCasts())) continue;
    Builder builder(*instruction);
    builder.setField(offsetof(Team, polled), builder.flat(address));
  }
}

}  // namespace

void preemptLoops(llvm::Module& module, Context& /*context*/) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    for (const BackEdge& edge : edgesToPreempt(function)) preempt(edge);
    notePolls(function);
  }
}

}  // namespace ferry::passes::sim
