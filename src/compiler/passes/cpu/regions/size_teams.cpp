// Takes kernels whose parallel regions are still forks, and records which of them need a GPU's
// team size. Code ported from CUDA has each thread do one element, so with fewer threads most of
// its work would never be done. The other kernels run faster with a thread for each core.
//
// A kernel can tell the size if it asks for it or for a thread's number, or if every thread does
// something that lasts:
//
//   #pragma omp parallel reduction(+ : threads)
//   threads++;
#include "compiler/passes/cpu/regions/size_teams.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "abi/checker.h"
#include "abi/cpu_runtime.h"
#include "compiler/passes/cpu/loops/loop_only.h"
#include "compiler/passes/cpu/loops/worksharing.h"
#include "compiler/passes/cpu/regions/region_effects.h"
#include "compiler/passes/openmp/synchronization.h"

namespace ferry::passes::cpu {
namespace {

using namespace llvm::PatternMatch;

bool asksForSize(const llvm::Function& function) {
  constexpr llvm::StringLiteral kQueries[] = {
      "omp_get_thread_num",          "omp_get_num_threads",        "omp_get_max_threads",
      "omp_get_thread_limit",        "omp_get_teams_thread_limit", "omp_get_team_size",
      "omp_get_ancestor_thread_num", "ompc_capture_affinity",      "ompc_display_affinity"};
  return llvm::is_contained(kQueries, function.getName());
}

bool choosesOneThread(const llvm::Value& value) {
  auto construct = openmp::OneThread::of(value);
  return construct && match(construct->chosen(), m_Zero());
}

// Ordinary stores cannot count threads: to a shared variable they would be a race.
bool mayCountThreads(const llvm::Instruction& instruction) {
  using enum Entry;
  if (openmp::calls(instruction, {Barrier, ThreadsInit, DispatchInit, DispatchNext, DispatchFini,
                                  Allocate, AllocateShared, Free, FreeShared}))
    return false;
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  if (!call) return llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction);
  llvm::StringRef name = calleeOf(*call) ? calleeOf(*call)->getName() : "";
  return call->mayWriteToMemory() && !call->doesNotReturn() && !choosesOneThread(*call) &&
         !startsWithAny(name, {"llvm.", "omp_get_", "malloc", "calloc", "free", "_Znw", "_Zna",
                               "_Zdl", "_Zda", abi::check::kHookPrefix});
}

// The instructions of a function that each thread of a team runs for itself: all but loop
// constructs, what one thread does for all, and the combining steps of reductions.
class OwnCode {
 public:
  explicit OwnCode(llvm::Function& function) : dominators_(function), loops_(dominators_) {
    std::vector<Worksharing> constructs = Worksharing::in(function);
    for (const Worksharing& construct : constructs)
      for (llvm::Loop* loop : {construct.chunkLoop(loops_), construct.iterationLoop(loops_)})
        if (loop) shared_.insert_range(loop->blocks());
    for (llvm::BasicBlock& block : function) noteChoice(block, constructs);
    Instructions combining;
    for (llvm::CallInst* begin : callsIn(function, kBeginCombine)) {
      combining.insert_range(combiningStep(*begin));
      for (llvm::Value* copy : llvm::drop_begin(begin->args()))
        reduced_.insert(llvm::getUnderlyingObject(copy));
    }
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (!shared_.contains(instruction.getParent()) && !combining.contains(&instruction) &&
          dominators_.isReachableFromEntry(instruction.getParent()))
        instructions_.push_back(&instruction);
  }

  const std::vector<llvm::Instruction*>& instructions() const { return instructions_; }

  // One store to the private copy of a reduction's number sets it up. Any other write adds to it.
  bool addsToReduction() const {
    llvm::SmallPtrSet<const llvm::Value*, 4> set_up;
    auto writes_again = [&](const llvm::Value* address) {
      const auto* copy =
          llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObjectAggressive(address));
      return copy && reduced_.contains(copy) && holdsNumbers(copy->getAllocatedType()) &&
             !set_up.insert(copy).second;
    };
    return llvm::any_of(instructions_, [&](const llvm::Instruction* instruction) {
      if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction))
        return writes_again(store->getPointerOperand());
      return llvm::isa<llvm::CallBase>(instruction) && externalCallee(*instruction).empty() &&
             llvm::any_of(instruction->operand_values(), writes_again);
    });
  }

  bool reducesWithoutLoop() const { return !reduced_.empty() && shared_.empty(); }

 private:
  static bool holdsNumbers(const llvm::Type* type) {
    while (type->isArrayTy()) type = type->getArrayElementType();
    return type->isIntegerTy() || type->isFloatingPointTy();
  }

  // Of `single` and `masked`, and of the thread that copies lastprivate variables out.
  void noteChoice(llvm::BasicBlock& block, const std::vector<Worksharing>& constructs) {
    llvm::BasicBlock *chosen = nullptr, *other = nullptr;
    llvm::Value* answer = nullptr;
    if (!match(block.getTerminator(),
               m_Br(m_SpecificICmp(llvm::ICmpInst::ICMP_NE, m_Value(answer), m_Zero()), chosen,
                    other)) &&
        !match(block.getTerminator(),
               m_Br(m_SpecificICmp(llvm::ICmpInst::ICMP_EQ, m_Value(answer), m_Zero()), other,
                    chosen)))
      return;
    auto is_last = [&](const Worksharing& construct) {
      return match(answer, m_Load(m_Specific(construct.slot(kIsLast))));
    };
    if (!chosen->getSinglePredecessor() ||
        !(choosesOneThread(*answer) || llvm::any_of(constructs, is_last)))
      return;
    llvm::SmallVector<llvm::BasicBlock*> blocks;
    dominators_.getDescendants(chosen, blocks);
    shared_.insert_range(blocks);
  }

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> shared_;
  llvm::SmallPtrSet<const llvm::Value*, 4> reduced_;
  std::vector<llvm::Instruction*> instructions_;
};

bool eachThreadHasEffect(llvm::Function& region) {
  llvm::SetVector<llvm::Function*> called;
  called.insert(&region);
  for (size_t index = 0; index < called.size(); index++) {
    OwnCode code(*called[index]);
    if (called[index]->hasFnAttribute(kCountsThreadsAttribute) || code.addsToReduction() ||
        code.reducesWithoutLoop())
      return true;
    for (llvm::Instruction* instruction : code.instructions()) {
      if (!mayCountThreads(*instruction)) continue;
      auto* call = llvm::dyn_cast<llvm::CallBase>(instruction);
      llvm::Function* callee = call ? calleeOf(*call) : nullptr;
      if (!callee || callee->isDeclaration()) return true;
      called.insert(callee);
    }
  }
  return false;
}

bool canTellTeamSize(llvm::Function& kernel) {
  return llvm::any_of(reachedFrom(kernel), [](llvm::Function* function) {
    return asksForSize(*function) || llvm::any_of(Fork::in(*function), [](const Fork& fork) {
             return fork.level() == Level::Parallel && eachThreadHasEffect(fork.region());
           });
  });
}

}  // namespace

void markThreadCounters(llvm::Module& module, Context& /*context*/) {
  llvm::SetVector<llvm::Function*> reducing;
  for (llvm::CallInst* combine : runtimeCalls(module, kBeginCombine))
    reducing.insert(combine->getFunction());
  for (const Fork& fork : Fork::in(module)) {
    if (fork.level() != Level::Parallel) continue;
    // With -g, Clang's region only calls the function that holds the code.
    for (llvm::Function* function : reachedFrom(fork.region()))
      if (reducing.contains(function) && OwnCode(*function).addsToReduction())
        fork.region().addFnAttr(kCountsThreadsAttribute);
  }
}

void sizeTeams(llvm::Module& module, Context& context) {
  for (llvm::Function* kernel : context.kernelFunctions(module))
    if (canTellTeamSize(*kernel)) context.info(*kernel).max_threads = abi::kCpuUsualTeamSize;
}

}  // namespace ferry::passes::cpu
