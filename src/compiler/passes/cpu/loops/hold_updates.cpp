// Takes a loop over the cores that adds to variables atomically, and gives one in which each core
// adds to copies of its own, and brings the variables up to date when its share of the loop ends.
// Cores then do not fight over a histogram's cache lines.
//
// Nothing orders a relaxed update with other threads, so they cannot tell. The loop itself could,
// if it read such a variable. So the table is told all other memory that the loop touches, and
// holds nothing of that.
#include "compiler/passes/cpu/loops/hold_updates.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "abi/cpu_runtime.h"
#include "abi/held_updates.h"
#include "compiler/passes/common/link_bitcode.h"
#include "compiler/passes/common/loop_analyses.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/cpu/loops/spread_loops.h"
#include "compiler/passes/cpu/vectors/independent_loops.h"
#include "compiler/passes/cpu/vectors/vector_variants.h"

namespace ferry::passes::cpu {
namespace {

using abi::HeldUpdates;
using llvm::AtomicRMWInst;
using llvm::SCEV;

constexpr llvm::StringLiteral kHeld = "ferry.held";
// These stand for the routines that take the table. It comes last, since lanes would take it for a
// private array. The first gets the number of iterations, and then the bounds of each range.
constexpr llvm::StringLiteral kBegin = "ferry.held.begin", kEnd = "ferry.held.end.";

std::string nameOf(const llvm::Type* type) {
  return fmt::format("{}{}", type->isIntegerTy() ? 'i' : 'f', type->getScalarSizeInBits());
}

struct Bounds {
  const SCEV *lowest, *highest;
};

class Plan {
 public:
  Plan(llvm::Loop& loop, llvm::ScalarEvolution& evolution)
      : loop_(loop), evolution_(evolution), expander_(evolution, "held") {
    for (llvm::BasicBlock* block : loop.blocks())
      for (llvm::Instruction& instruction : *block)
        if (canBeHeld(instruction)) updates_.push_back(llvm::cast<AtomicRMWInst>(&instruction));
  }

  const std::vector<AtomicRMWInst*>& updates() const { return updates_; }

  // Also works out the ranges.
  std::string findObstacle() {
    if (!loop_.isLoopSimplifyForm()) return "the loop has an irregular shape";
    for (llvm::BasicBlock* block : loop_.blocks())
      for (llvm::Instruction& instruction : *block)
        if (const char* obstacle = examine(instruction))
          return fmt::format("{} {}", nameOfLine(instruction), obstacle);
    return ranges_.size() > HeldUpdates::kMostRanges ? "the loop uses too many other arrays" : "";
  }

  void carryOut() {
    llvm::IRBuilder<> builder(loop_.getLoopPreheader()->getTerminator());
    std::vector<llvm::Value*> words = {iterations(builder)};
    for (const auto& [access, range] : ranges_)
      for (const SCEV* bound : {range.lowest, range.highest})
        words.push_back(
            expander_.expandCodeFor(bound, builder.getInt64Ty(), builder.GetInsertPoint()));
    builder.CreateCall(loop_.getHeader()->getModule()->getOrInsertFunction(
                           kBegin, llvm::FunctionType::get(builder.getVoidTy(), /*isVarArg=*/true)),
                       words);

    llvm::SmallVector<llvm::BasicBlock*> exits;
    loop_.getUniqueExitBlocks(exits);
    for (llvm::BasicBlock* exit : exits) {
      builder.SetInsertPoint(exit->getFirstInsertionPt());
      callRuntime(builder, kEnd.str() + nameOf(updates_[0]->getType()), builder.getVoidTy());
    }
    for (AtomicRMWInst* update : updates_)
      update->setMetadata(kHeld, llvm::MDNode::get(builder.getContext(), {}));
  }

 private:
  const char* examine(llvm::Instruction& instruction) {
    if (canBeHeld(instruction))
      return instruction.getType() == updates_[0]->getType() ? nullptr : "updates another type";
    if (llvm::isAssumeLikeIntrinsic(&instruction)) return nullptr;
    if (!instruction.mayReadOrWriteMemory() && !instruction.mayThrow()) return nullptr;
    if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&instruction);
        fill && isOutOfReach(fill->getDest()))
      return nullptr;
    llvm::Value* address = llvm::getLoadStorePointerOperand(&instruction);
    if (!address || instruction.isAtomic() || instruction.isVolatile())
      return "has a call, or another kind of atomic operation";
    return isOutOfReach(address) || addRange(instruction, *address)
               ? nullptr
               : "uses memory that may be what is updated";
  }

  bool isOutOfReach(const llvm::Value* address) const {
    const llvm::Value* object = llvm::getUnderlyingObject(address, 0);
    if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(object))
      return global->isConstant();
    if (!llvm::isa<llvm::AllocaInst>(object) || llvm::PointerMayBeCaptured(object, true))
      return false;
    return llvm::none_of(updates_, [&](const AtomicRMWInst* update) {
      llvm::SmallVector<const llvm::Value*> updated;
      llvm::getUnderlyingObjects(update->getPointerOperand(), updated, nullptr, 0);
      return llvm::is_contained(updated, object);
    });
  }

  // Accesses that are a constant distance apart share a range.
  bool addRange(llvm::Instruction& access, llvm::Value& address) {
    llvm::Type* word = llvm::Type::getInt64Ty(access.getContext());
    const SCEV* place = evolution_.getPtrToIntExpr(evolution_.getSCEV(&address), word);
    if (llvm::isa<llvm::SCEVCouldNotCompute>(place)) return false;
    std::optional<Bounds> bounds = boundsOf(place);
    if (!bounds) bounds = boundsOfLookup(evolution_.getSCEV(&address), word);
    if (!bounds) return false;
    bounds->highest = evolution_.getAddExpr(
        bounds->highest, evolution_.getStoreSizeOfExpr(word, llvm::getLoadStoreType(&access)));
    llvm::Instruction* start = loop_.getLoopPreheader()->getTerminator();
    if (!expander_.isSafeToExpandAt(bounds->lowest, start) ||
        !expander_.isSafeToExpandAt(bounds->highest, start))
      return false;
    for (auto& [other, range] : ranges_) {
      if (!evolution_.computeConstantDifference(place, other)) continue;
      range = {evolution_.getSMinExpr(range.lowest, bounds->lowest),
               evolution_.getSMaxExpr(range.highest, bounds->highest)};
      return true;
    }
    ranges_.emplace_back(place, *bounds);
    return true;
  }

  // Over all iterations of the loop and of those inside it.
  std::optional<Bounds> boundsOf(const SCEV* value) const {
    if (evolution_.isLoopInvariant(value, &loop_)) return Bounds{value, value};
    const auto* series = llvm::dyn_cast<llvm::SCEVAddRecExpr>(value);
    if (!series || !series->isAffine()) return std::nullopt;
    const SCEV *step = series->getOperand(1),
               *steps = evolution_.getBackedgeTakenCount(series->getLoop());
    std::optional<Bounds> start = boundsOf(series->getStart());
    if (!start || llvm::isa<llvm::SCEVCouldNotCompute>(steps) ||
        !evolution_.isLoopInvariant(step, &loop_) || !evolution_.isLoopInvariant(steps, &loop_))
      return std::nullopt;
    const SCEV *zero = evolution_.getZero(step->getType()),
               *span = evolution_.getMulExpr(
                   step, evolution_.getTruncateOrZeroExtend(steps, step->getType()));
    return Bounds{evolution_.getAddExpr(start->lowest, evolution_.getSMinExpr(span, zero)),
                  evolution_.getAddExpr(start->highest, evolution_.getSMaxExpr(span, zero))};
  }

  // For a subscript that a mask, a remainder or its type keeps small.
  std::optional<Bounds> boundsOfLookup(const SCEV* address, llvm::Type* word) const {
    constexpr uint64_t kLargestTable = 1 << 24;
    const SCEV* table = evolution_.getPointerBase(address);
    llvm::ConstantRange offsets = evolution_.getSignedRange(evolution_.removePointerBase(address));
    if (!evolution_.isLoopInvariant(table, &loop_) || offsets.isSizeLargerThan(kLargestTable))
      return std::nullopt;
    auto at = [&](const llvm::APInt& offset) {
      return evolution_.getAddExpr(evolution_.getPtrToIntExpr(table, word),
                                   evolution_.getConstant(offset));
    };
    return Bounds{at(offsets.getSignedMin()), at(offsets.getSignedMax())};
  }

  // An update in an inner loop may run any number of times.
  llvm::Value* iterations(llvm::IRBuilder<>& builder) const {
    auto field = [&](size_t offset) {
      llvm::Value* piece = loop_.getHeader()->getParent()->getArg(1);
      return builder.CreateLoad(builder.getInt64Ty(),
                                builder.CreatePtrAdd(piece, builder.getInt64(offset)));
    };
    constexpr uint64_t kInnerTrips = 16;
    llvm::Value* count = builder.CreateSub(field(offsetof(abi::CpuPiece, end)),
                                           field(offsetof(abi::CpuPiece, begin)));
    return loop_.isInnermost() ? count : builder.CreateMul(count, builder.getInt64(kInnerTrips));
  }

  llvm::Loop& loop_;
  llvm::ScalarEvolution& evolution_;
  llvm::SCEVExpander expander_;
  std::vector<AtomicRMWInst*> updates_;
  std::vector<std::pair<const SCEV*, Bounds>> ranges_;  // each with one of its accesses
};

void planIn(llvm::Function& piece, Context& context) {
  runLlvmPasses(piece, context, "loop(loop-rotate)");
  hoistInvariantLoads(piece);
  runLlvmPasses(piece, context, "loop-mssa(licm),loop(indvars)");
  LoopAnalyses analyses(piece);
  for (llvm::Loop* loop : analyses.loops) {
    Plan plan(*loop, analyses.evolution);
    if (plan.updates().empty()) continue;
    SourceLocation where = locationOf(*plan.updates().front());
    if (std::string obstacle = plan.findObstacle(); !obstacle.empty()) {
      if (speaksForVariants(piece))
        context.missed(where, "each atomic update goes to memory: " + obstacle);
      continue;
    }
    plan.carryOut();
    if (speaksForVariants(piece))
      context.remark(where, "each core holds its atomic sums until its share of the loop ends");
  }
}

void begin(llvm::CallInst& placeholder, llvm::Value* table) {
  llvm::IRBuilder<> builder(&placeholder);
  auto set = [&](size_t offset, llvm::Value* value) {
    builder.CreateStore(value, builder.CreatePtrAdd(table, builder.getInt64(offset)));
  };
  for (auto [index, bound] : llvm::enumerate(llvm::drop_begin(placeholder.args())))
    set(offsetof(HeldUpdates, ranges) + index * sizeof(uint64_t), bound);
  set(offsetof(HeldUpdates, range_count), builder.getInt64(placeholder.arg_size() / 2));
  callRuntime(builder, "__ferry_held_begin", builder.getVoidTy(),
              {table, placeholder.getArgOperand(0)});
  placeholder.eraseFromParent();
}

void end(llvm::CallInst& placeholder, llvm::Value* table) {
  llvm::IRBuilder<> builder(&placeholder);
  callRuntime(builder, "__ferry_held_end_" + externalCallee(placeholder).substr(kEnd.size()).str(),
              builder.getVoidTy(), {table});
  placeholder.eraseFromParent();
}

// Returns the call that looks for the core's copy.
llvm::CallInst* redirect(AtomicRMWInst& update, llvm::Value* table) {
  llvm::IRBuilder<> builder(&update);
  llvm::CallInst* copy = callRuntime(builder, "__ferry_held_copy_" + nameOf(update.getType()),
                                     builder.getPtrTy(), {table, update.getPointerOperand()});
  llvm::Instruction *held = nullptr, *in_memory = nullptr;
  llvm::SplitBlockAndInsertIfThenElse(builder.CreateIsNotNull(copy), &update, &held, &in_memory);
  update.moveBefore(in_memory->getIterator());
  builder.SetInsertPoint(held);
  builder.CreateStore(
      llvm::buildAtomicRMWValue(update.getOperation(), builder,
                                builder.CreateLoad(update.getType(), copy), update.getValOperand()),
      copy);
  return copy;
}

}  // namespace

bool canBeHeld(const llvm::Instruction& instruction) {
  const auto* update = llvm::dyn_cast<AtomicRMWInst>(&instruction);
  if (!update || !update->use_empty() || update->isVolatile() ||
      update->getOrdering() != llvm::AtomicOrdering::Monotonic)
    return false;
  const llvm::Type* type = update->getType();
  return (type->isIntegerTy(32) || type->isIntegerTy(64) || type->isFloatTy() ||
          type->isDoubleTy()) &&
         8 * update->getAlign().value() >= type->getScalarSizeInBits() &&
         llvm::is_contained(
             {AtomicRMWInst::Add, AtomicRMWInst::Sub, AtomicRMWInst::FAdd, AtomicRMWInst::FSub},
             update->getOperation());
}

void planHeldUpdates(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module)
    if (function.hasFnAttribute(kPieceAttribute) && vectorBytes(function) != 0 &&
        llvm::any_of(llvm::instructions(function), canBeHeld))
      planIn(function, context);
}

void holdUpdates(llvm::Module& module, Context& context) {
  llvm::MapVector<llvm::Function*, std::vector<llvm::CallInst*>> lookups;
  for (llvm::Function& function : module) {
    std::vector<llvm::CallInst*> beginnings = callsIn(function, kBegin);
    if (beginnings.empty()) continue;
    llvm::Value* table = stackSpace(function, sizeof(HeldUpdates), llvm::Align(64), "held");
    for (llvm::CallInst* call : beginnings) begin(*call, table);
    for (llvm::CallInst* call : callsIn(function, kEnd)) end(*call, table);
    std::vector<llvm::CallInst*>& own = lookups[&function];
    for (auto* update : instructionsIn<AtomicRMWInst>(function))
      if (update->hasMetadata(kHeld)) own.push_back(redirect(*update, table));
  }
  if (lookups.empty()) return;
  linkPortableBitcode(module, context.options().hostResource("updates-cpu.bc"));
  for (const auto& [function, calls] : lookups) {
    for (llvm::CallInst* call : calls) {
      llvm::InlineFunctionInfo info;
      llvm::InlineFunction(*call, info);
    }
    runLlvmPasses(*function, context, "instcombine<no-verify-fixpoint>,jump-threading,simplifycfg");
  }
}

}  // namespace ferry::passes::cpu
