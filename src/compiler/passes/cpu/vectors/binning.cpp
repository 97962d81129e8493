#include "compiler/passes/cpu/vectors/binning.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/cpu/loops/loop_cost.h"
#include "compiler/passes/cpu/loops/scalar_loops.h"
#include "compiler/passes/cpu/vectors/widen_loop.h"

namespace ferry::passes::cpu {
namespace {

constexpr unsigned kLanes = 8;
constexpr size_t kMostSubscripts = 2;  // each takes four general registers
constexpr size_t kLongestLoop = 80;    // it is copied for each lane

bool isConversion(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return instruction.getType()->isIntegerTy(32) &&
         (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction) ||
          (call && call->getIntrinsicID() == llvm::Intrinsic::fptosi_sat));
}

// The part of a loop that can run ahead of the rest.
class Subscripts {
 public:
  explicit Subscripts(const LanePlan& plan) : plan_(plan) {
    std::vector<llvm::Instruction*> conversions;
    for (llvm::BasicBlock* block : plan.loop().blocks()) {
      for (llvm::Instruction& instruction : *block) {
        auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
        if (instruction.isAtomic() || (store && !noteWritten(*store))) return;
        if (isConversion(instruction) && plan.isVarying(&instruction))
          conversions.push_back(&instruction);
      }
    }
    if (lengthOf(plan.loop()) > kLongestLoop || conversions.size() > kMostSubscripts) return;
    for (llvm::Instruction* conversion : conversions)
      if (!addStep(conversion)) return;
    if (wouldRepeatArithmetic()) return;
    for (llvm::Instruction* conversion : conversions) results_.push_back(endOfChain(conversion));
  }

  // Empty when the loop is of another kind.
  const std::vector<llvm::Instruction*>& results() const { return results_; }
  // All that goes into them, operands first.
  llvm::ArrayRef<llvm::Instruction*> steps() const { return steps_.getArrayRef(); }

 private:
  // Returns whether only the function's own pointers reach the place.
  bool noteWritten(llvm::StoreInst& store) {
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(store.getPointerOperand(), objects, nullptr, 0);
    written_.insert_range(objects);
    return llvm::all_of(objects, [](const llvm::Value* object) {
      return (llvm::isa<llvm::AllocaInst>(object) || llvm::isNoAliasCall(object)) &&
             !llvm::PointerMayBeCaptured(object, true);
    });
  }

  bool canRunAhead(llvm::Instruction& instruction) const {
    auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction);
    if (!load)
      return !llvm::isa<llvm::PHINode>(instruction) && !isMathCall(instruction) &&
             llvm::isSafeToSpeculativelyExecute(&instruction);
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(load->getPointerOperand(), objects, nullptr, 0);
    return load->isSimple() && (plan_.isConsecutive(*load) || !plan_.isVarying(load)) &&
           plan_.analyses().dominators.dominates(load->getParent(), plan_.loop().getLoopLatch()) &&
           llvm::none_of(objects, [&](const llvm::Value* one) { return written_.contains(one); });
  }

  bool addStep(llvm::Value* value) {
    if (plan_.loop().isLoopInvariant(value) || llvm::is_contained(plan_.inductions(), value))
      return true;
    auto* step = llvm::cast<llvm::Instruction>(value);
    if (steps_.contains(step)) return true;
    return canRunAhead(*step) &&
           llvm::all_of(step->operand_values(), [&](llvm::Value* one) { return addStep(one); }) &&
           steps_.insert(step);
  }

  // A real that is worked out twice may be rounded differently, and pass a test of its range that
  // the subscript would fail.
  bool wouldRepeatArithmetic() const {
    llvm::SmallPtrSet<const llvm::Value*, 16> rounded;
    auto is_rounded = [&](const llvm::Value* value) { return rounded.contains(value); };
    auto is_step = [&](llvm::User* user) {
      return steps_.contains(llvm::cast<llvm::Instruction>(user));
    };
    for (llvm::Instruction* step : steps_) {
      bool rounds = step->getType()->isFloatingPointTy() &&
                    llvm::isa<llvm::BinaryOperator, llvm::CallInst>(step);
      if (isConversion(*step) || !(rounds || llvm::any_of(step->operand_values(), is_rounded)))
        continue;
      if (!llvm::all_of(step->users(), is_step)) return true;
      rounded.insert(step);
    }
    return false;
  }

  // Takes in what is then done to the integer alone, such as clamping it.
  llvm::Instruction* endOfChain(llvm::Instruction* end) {
    while (end->hasOneUse()) {
      llvm::Instruction* next = end->user_back();
      auto is_known = [&](llvm::Value* operand) {
        return operand == end || plan_.loop().isLoopInvariant(operand);
      };
      if (next->getType() != end->getType() || !llvm::all_of(next->operand_values(), is_known) ||
          !addStep(next))
        break;
      end = next;
    }
    return end;
  }

  const LanePlan& plan_;
  llvm::SmallPtrSet<const llvm::Value*, 4> written_;
  llvm::SmallSetVector<llvm::Instruction*, 16> steps_;
  std::vector<llvm::Instruction*> results_;
};

// The copy of the loop. Each round takes its subscripts from two rounds before.
class BinningStage {
 public:
  BinningStage(const LanePlan& plan, const Subscripts& subscripts, LoopWidener& widener)
      : plan_(plan), subscripts_(subscripts), widener_(widener), builder_(widener.setup()) {}

  // Runs the iterations before `end`, of which there is at least one group.
  void emit(llvm::Value* end) {
    llvm::Value* last_group = builder_.CreateSub(end, builder_.getInt64(kLanes));
    // The last rounds repeat the last group, since there may be no input beyond it.
    auto look_ahead = [&](llvm::Value* iteration) {
      return emitSubscripts(
          builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, iteration, last_group));
    };
    Values first = look_ahead(builder_.getInt64(0)), second = look_ahead(builder_.getInt64(kLanes));
    llvm::BasicBlock *entry = builder_.GetInsertBlock(), *header = newBlock(plan_, "bins");
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    auto carry = [&](llvm::Value* start) {
      llvm::PHINode* phi = builder_.CreatePHI(start->getType(), 2);
      phi->addIncoming(start, entry);
      return phi;
    };
    llvm::PHINode* iteration = carry(builder_.getInt64(0));
    auto current = llvm::map_to_vector(first, carry), coming = llvm::map_to_vector(second, carry);
    auto sums = llvm::map_to_vector(plan_.reductions(), [&](const LaneReduction& reduction) {
      return llvm::cast<llvm::PHINode>(partial(reduction) = carry(partial(reduction)));
    });

    auto lanes = llvm::map_to_vector(current, [&](llvm::Value* all) { return takeApart(all); });
    llvm::Value* next = builder_.CreateNUWAdd(iteration, builder_.getInt64(kLanes));
    Values ahead = look_ahead(builder_.CreateAdd(next, builder_.getInt64(kLanes)));
    for (unsigned lane = 0; lane < kLanes; lane++)
      emitIteration(builder_.CreateNUWAdd(iteration, builder_.getInt64(lane)),
                    llvm::map_to_vector(lanes, [&](const Values& each) { return each[lane]; }));

    llvm::BasicBlock *latch = builder_.GetInsertBlock(), *after = newBlock(plan_, "bins.done");
    iteration->addIncoming(next, latch);
    for (auto [phi, value] : llvm::zip(current, coming)) phi->addIncoming(value, latch);
    for (auto [phi, value] : llvm::zip(coming, ahead)) phi->addIncoming(value, latch);
    for (auto [phi, reduction] : llvm::zip(sums, plan_.reductions()))
      phi->addIncoming(partial(reduction), latch);
    markWidened(*builder_.CreateCondBr(builder_.CreateICmpEQ(next, end), after, header));
    builder_.SetInsertPoint(after);
  }

 private:
  using Values = llvm::SmallVector<llvm::Value*, kLanes>;

  llvm::Value*& partial(const LaneReduction& reduction) { return widener_.partial(*reduction.phi); }

  // As pairs in 64-bit words, which halves the moves out of the vector registers.
  Values emitSubscripts(llvm::Value* iteration) {
    LaneBody body(plan_, builder_, kLanes, false);
    widener_.defineInductions(body, iteration);
    for (llvm::Instruction* step : subscripts_.steps()) {
      body.emitInstruction(*step);
      if (plan_.isConsecutive(*step)) prefetchAhead(builder_, body.scalar(step->getOperand(0)));
    }
    auto* words = llvm::FixedVectorType::get(builder_.getInt64Ty(), kLanes / 2);
    Values results;
    // A lane that skips its update may be poison, which must not spread to its neighbour.
    for (llvm::Instruction* result : subscripts_.results())
      results.push_back(builder_.CreateBitCast(builder_.CreateFreeze(body.vector(result)), words));
    return results;
  }

  Values takeApart(llvm::Value* words) {
    // No instruction, but it keeps LLVM from moving each half out by itself.
    llvm::Type* type = builder_.getInt64Ty();
    auto* hide =
        llvm::InlineAsm::get(llvm::FunctionType::get(type, type, false), "", "=r,0", false);
    Values lanes;
    for (unsigned index = 0; index < kLanes / 2; index++) {
      llvm::CallInst* word = builder_.CreateCall(hide, builder_.CreateExtractElement(words, index));
      word->setDoesNotAccessMemory();
      word->setDoesNotThrow();
      lanes.push_back(builder_.CreateTrunc(word, builder_.getInt32Ty()));
      lanes.push_back(builder_.CreateTrunc(builder_.CreateAShr(word, 32), builder_.getInt32Ty()));
    }
    return lanes;
  }

  // A whole copy of the body, in which the steps to the subscripts are left unused.
  void emitIteration(llvm::Value* iteration, llvm::ArrayRef<llvm::Value*> subscripts) {
    llvm::Loop& loop = plan_.loop();
    llvm::ValueToValueMapTy copies;
    llvm::SmallVector<llvm::BasicBlock*> blocks;
    for (llvm::BasicBlock* block : loop.blocks())
      copies[block] = blocks.emplace_back(
          llvm::CloneBasicBlock(block, copies, ".lane", loop.getHeader()->getParent()));
    auto replace = [&](llvm::Instruction* original, llvm::Value* value) {
      llvm::cast<llvm::Instruction>(copies[original])->eraseFromParent();
      copies[original] = value;
    };
    for (llvm::PHINode* phi : plan_.inductions())
      replace(phi, widener_.inductionAt(*phi, iteration));
    for (const LaneReduction& reduction : plan_.reductions())
      replace(reduction.phi, partial(reduction));
    for (auto [result, value] : llvm::zip(subscripts_.results(), subscripts))
      replace(result, value);
    auto* latch = llvm::cast<llvm::BasicBlock>(copies[loop.getLoopLatch()]);
    latch->getTerminator()->eraseFromParent();
    llvm::remapInstructionsInBlocks(blocks, copies);
    for (llvm::BasicBlock* block : blocks)
      for (llvm::Instruction& copy : *block) forgetAliasScopes(copy);
    for (const LaneReduction& reduction : plan_.reductions())
      partial(reduction) = copies[reduction.update];
    builder_.CreateBr(blocks.front());
    builder_.SetInsertPoint(latch);
  }

  const LanePlan& plan_;
  const Subscripts& subscripts_;
  LoopWidener& widener_;
  llvm::IRBuilder<>& builder_;
};

}  // namespace

bool widenSubscripts(const LanePlan& plan) {
  if (!plan.obstacle().empty() || !plan.loop().isInnermost()) return false;
  Subscripts subscripts(plan);
  if (subscripts.results().empty()) return false;
  LoopWidener widener(plan);
  widener.addStage(kLanes, widener.trips(),
                   [&](llvm::Value* end) { BinningStage(plan, subscripts, widener).emit(end); });
  widener.finish();
  return true;
}

}  // namespace ferry::passes::cpu
