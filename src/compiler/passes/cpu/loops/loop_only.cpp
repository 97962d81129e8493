#include "compiler/passes/cpu/loops/loop_only.h"

#include <fmt/core.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/passes/common/control_flow.h"
#include "compiler/passes/common/loop_analyses.h"
#include "compiler/passes/context.h"
#include "compiler/passes/cpu/loops/worksharing.h"
#include "compiler/passes/cpu/regions/region_effects.h"
#include "compiler/passes/cpu/regions/size_teams.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes::cpu {
namespace {

const llvm::Value* writtenAddress(const llvm::Instruction& instruction) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return store->getPointerOperand();
  const auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
  return block ? block->getRawDest() : nullptr;
}

class Region {
 public:
  Region(llvm::Function& function, const Worksharing& construct)
      : function_(function), construct_(construct), dominators_(function), loops_(dominators_) {
    for (llvm::CallInst* begin : callsIn(function, kBeginCombine)) {
      combining_.insert_range(combiningStep(*begin));
      for (const llvm::Value* copy : begin->args())
        reduced_.insert(llvm::getUnderlyingObject(copy));
    }
    llvm::Loop* chunks = construct.chunkLoop(loops_);
    loop_ = chunks ? chunks : construct.iterationLoop(loops_);
    if (chunks && !chunks->isLoopExiting(chunks->getHeader())) loop_ = nullptr;
  }

  bool hasLoop() const { return loop_ != nullptr; }
  bool runsLoopOnce() const { return loop_ && !loops_.getLoopFor(construct_.start().getParent()); }

  const llvm::Instruction* effectOutsideLoop(
      llvm::function_ref<bool(const llvm::Instruction&)> ignored) const {
    for (const llvm::BasicBlock& block : function_) {
      if (loop_->contains(&block) || endsProgramFromLoop(block) || onlyAfterLastIteration(block))
        continue;
      for (const llvm::Instruction& instruction : block)
        if (!isPrivate(instruction) && !ignored(instruction) && !combining_.contains(&instruction))
          return &instruction;
    }
    return nullptr;
  }

  bool carriesPrivateState() const {
    const llvm::Loop* iterations = construct_.iterationLoop(loops_);
    auto read_in_loop = [&](const llvm::PHINode& phi) {
      return llvm::any_of(phi.users(), [&](const llvm::User* user) {
        return !llvm::isa<llvm::PHINode>(user) &&
               loop_->contains(llvm::cast<llvm::Instruction>(user));
      });
    };
    if (iterations && llvm::count_if(iterations->getHeader()->phis(), read_in_loop) > 1)
      return true;
    llvm::SmallPtrSet<const llvm::Value*, 8> inside, outside;
    for (const llvm::Instruction& instruction : llvm::instructions(function_))
      if (const llvm::Value* address = writtenAddress(instruction))
        (loop_->contains(&instruction) ? inside : outside)
            .insert(llvm::getUnderlyingObject(address));
    for (unsigned slot = 0; slot < kLoopSlots; slot++)
      inside.erase(construct_.slot(LoopSlot(slot)));
    return llvm::any_of(inside, [&](const llvm::Value* object) {
      return llvm::isa<llvm::AllocaInst>(object) && outside.contains(object) &&
             !reduced_.contains(object);
    });
  }

 private:
  bool endsProgramFromLoop(const llvm::BasicBlock& block) const {
    return llvm::isa<llvm::UnreachableInst>(block.getTerminator()) &&
           dominators_.dominates(loop_->getHeader(), &block);
  }

  // Where lastprivate variables are copied out.
  bool onlyAfterLastIteration(const llvm::BasicBlock& block) const {
    using namespace llvm::PatternMatch;
    for (const llvm::BasicBlock& test : function_) {
      llvm::BasicBlock *taken = nullptr, *other = nullptr;
      auto is_last = m_SpecificICmp(llvm::ICmpInst::ICMP_NE,
                                    m_Load(m_Specific(construct_.slot(kIsLast))), m_Zero());
      if (match(test.getTerminator(), m_Br(is_last, taken, other)) &&
          dominators_.dominates(llvm::BasicBlockEdge(&test, taken), &block))
        return true;
    }
    return false;
  }

  llvm::Function& function_;
  const Worksharing& construct_;
  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::Loop* loop_ = nullptr;  // the construct's outermost
  llvm::SmallPtrSet<const llvm::Instruction*, 16> combining_;
  llvm::SmallPtrSet<const llvm::Value*, 8> reduced_;
};

std::string describeCall(const llvm::Instruction& call) {
  llvm::StringRef name = externalCallee(call);
  std::string what = name.empty()                          ? "a call through a pointer"
                     : name.starts_with("omp")             ? "the call of " + name.str()
                     : openmp::calls(call, Entry::Barrier) ? "the barrier"
                                                           : "the construct";
  return fmt::format("{} at {} needs a real team", what, nameOfLine(call));
}

}  // namespace

std::string obstacleToSpreading(const Fork& fork, llvm::Function& region) {
  if (region.hasOptNone()) return "it was compiled without optimisation";
  if (region.hasFnAttribute(kCountsThreadsAttribute))
    return "each thread adds to a reduction outside the loop";
  std::vector<Worksharing> own = Worksharing::in(region, fork.level());
  if (own.size() != 1) return own.empty() ? "it holds no loop construct" : "it holds several loops";
  if (!own[0].isPlainLoop()) return "it holds sections or an ordered loop";

  // Flang puts the distribute step of a combined loop inside the parallel region.
  std::vector<Worksharing> distributes = Worksharing::in(region, Level::Teams);
  auto ignored = [&](const llvm::Instruction& instruction) {
    return own[0].owns(instruction) || isFinalBarrier(instruction) ||
           (!distributes.empty() && distributes[0].owns(instruction));
  };
  Effects effects = effectsOf(region, ignored);
  if (effects.needs_team) return describeCall(*effects.needs_team);

  Region shape(region, own[0]);
  if (!shape.runsLoopOnce()) return "its loop construct lies in another loop";
  if (const llvm::Instruction* effect = shape.effectOutsideLoop(ignored))
    return nameOfLine(*effect) + " has an effect outside the loop";
  if (llvm::PatternMatch::match(fork.count(), llvm::PatternMatch::m_Zero())) return {};
  if (fork.level() == Level::Parallel && effects.may_wait)
    return "it has num_threads, and its threads may wait for each other";
  if (shape.carriesPrivateState()) return "a private variable carries a value between iterations";
  return {};
}

bool mayCarryPrivateState(llvm::Function& region, const Worksharing& loop) {
  Region shape(region, loop);
  return !shape.hasLoop() || shape.carriesPrivateState();
}

bool isPrivate(const llvm::Instruction& instruction) {
  if (const llvm::Value* address = writtenAddress(instruction)) {
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(address, objects);
    return llvm::all_of(objects, llvm::IsaPred<llvm::AllocaInst>);
  }
  return !instruction.mayWriteToMemory() || llvm::isAssumeLikeIntrinsic(&instruction) ||
         externalCallee(instruction).starts_with("llvm.stack");
}

Instructions combiningStep(llvm::Instruction& begin) {
  return instructionsFrom(begin, [](auto& next) { return externalCallee(next) == kEndCombine; });
}

void unlockPrivateCombines(llvm::Function& function) {
  for (llvm::Instruction* begin : callsIn(function, kBeginCombine)) {
    Instructions step = combiningStep(*begin);
    auto is_lock = [&](llvm::Instruction* call) {
      return call == begin || externalCallee(*call) == kEndCombine;
    };
    if (!llvm::all_of(step,
                      [&](llvm::Instruction* one) { return is_lock(one) || isPrivate(*one); }))
      continue;
    for (llvm::Instruction* call : step)
      if (is_lock(call)) call->eraseFromParent();
  }
}

}  // namespace ferry::passes::cpu
