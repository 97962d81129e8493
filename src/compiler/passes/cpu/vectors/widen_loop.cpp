#include "compiler/passes/cpu/vectors/widen_loop.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <utility>

#include "compiler/passes/cpu/vectors/lane_cost.h"

namespace ferry::passes::cpu {
namespace {

// One copy of the loop.
class Stage {
 public:
  Stage(const LanePlan& plan, LoopWidener& widener, unsigned lanes, bool streaming)
      : widener_(widener),
        plan_(plan),
        builder_(widener.setup()),
        lanes_(lanes),
        body_(plan_, builder_, lanes, streaming) {}

  void emit(llvm::Value* end) {
    llvm::BasicBlock* fold = newBlock(plan_, "lanes.fold");
    llvm::PHINode* iteration = emitHeader();
    emitFlow(body_);
    llvm::BasicBlock* latch = builder_.GetInsertBlock();
    llvm::Value* next = builder_.CreateNUWAdd(iteration, builder_.getInt64(lanes_));
    iteration->addIncoming(next, latch);
    for (const LaneReduction& reduction : plan_.reductions()) {
      if (reduction.ordered)
        addInOrder(reduction);
      else
        llvm::cast<llvm::PHINode>(body_.vector(reduction.phi))
            ->addIncoming(body_.vector(reduction.update), latch);
    }
    markWidened(
        *builder_.CreateCondBr(builder_.CreateICmpEQ(next, end), fold, iteration->getParent()));
    builder_.SetInsertPoint(fold);
    foldReductions();
  }

 private:
  // Returns the number of the first lane's iteration.
  llvm::PHINode* emitHeader() {
    llvm::BasicBlock *entry = builder_.GetInsertBlock(), *header = newBlock(plan_, "lanes.header");
    llvm::IRBuilder<> phis(header);
    llvm::PHINode* iteration = phis.CreatePHI(builder_.getInt64Ty(), 2, "iteration");
    iteration->addIncoming(widener_.done(), entry);
    for (const LaneReduction& reduction : plan_.reductions()) {
      if (llvm::Type* type = reduction.phi->getType(); reduction.ordered) {
        llvm::PHINode* sum = phis.CreatePHI(type, 2, "sum");
        sum->addIncoming(widener_.partial(*reduction.phi), entry);
        body_.define(reduction.phi, sum, llvm::PoisonValue::get(body_.widen(type)));
        continue;
      }
      llvm::PHINode* parts = phis.CreatePHI(body_.widen(reduction.phi->getType()), 2, "parts");
      parts->addIncoming(startOf(reduction), entry);
      body_.define(reduction.phi, llvm::PoisonValue::get(reduction.phi->getType()), parts);
    }
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    widener_.defineInductions(body_, iteration);
    return iteration;
  }

  void addInOrder(const LaneReduction& reduction) {
    auto* phi = llvm::cast<llvm::PHINode>(body_.scalar(reduction.phi));
    llvm::Value* sum = phi;
    for (unsigned lane = 0; lane < lanes_; lane++) {
      llvm::Instruction* step = reduction.update->clone();
      for (llvm::Use& operand : step->operands())
        operand.set(operand == reduction.phi ? sum : body_.inLane(operand, lane));
      sum = builder_.Insert(step);
    }
    phi->addIncoming(sum, builder_.GetInsertBlock());
    widener_.partial(*reduction.phi) = sum;
  }

  llvm::Value* startOf(const LaneReduction& reduction) {
    llvm::Value* so_far = widener_.partial(*reduction.phi);
    if (reduction.extremum) return builder_.CreateVectorSplat(lanes_, so_far);
    llvm::Type* type = body_.widen(so_far->getType());
    llvm::Constant* nothing = type->isFPOrFPVectorTy() ? llvm::ConstantFP::getNegativeZero(type)
                                                       : llvm::Constant::getNullValue(type);
    return builder_.CreateInsertElement(nothing, so_far, uint64_t{0});
  }

  llvm::Value* combine(const LaneReduction& reduction, llvm::Value* one, llvm::Value* other) {
    if (!reduction.extremum)
      return one->getType()->isFPOrFPVectorTy() ? builder_.CreateFAdd(one, other)
                                                : builder_.CreateAdd(one, other);
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(reduction.extremum))
      return builder_.CreateBinaryIntrinsic(call->getIntrinsicID(), one, other);
    auto* choice = llvm::cast<llvm::SelectInst>(reduction.extremum);
    auto* test = llvm::cast<llvm::FCmpInst>(choice->getCondition());
    auto pick = [&](llvm::Value* operand) {
      return reduction.steps.contains(operand) ? one : other;
    };
    return builder_.CreateSelect(
        builder_.CreateFCmp(test->getPredicate(), pick(test->getOperand(0)),
                            pick(test->getOperand(1))),
        pick(choice->getTrueValue()), pick(choice->getFalseValue()));
  }

  void foldReductions() {
    for (const LaneReduction& reduction : plan_.reductions()) {
      if (reduction.ordered) continue;
      llvm::Value* parts = body_.vector(reduction.update);
      for (unsigned half = lanes_ / 2; half > 0; half /= 2) {
        llvm::Value* low =
            builder_.CreateShuffleVector(parts, llvm::createSequentialMask(0, half, 0));
        llvm::Value* high =
            builder_.CreateShuffleVector(parts, llvm::createSequentialMask(half, half, 0));
        parts = combine(reduction, low, high);
      }
      widener_.partial(*reduction.phi) = builder_.CreateExtractElement(parts, uint64_t{0});
    }
  }

  LoopWidener& widener_;
  const LanePlan& plan_;
  llvm::IRBuilder<>& builder_;
  unsigned lanes_;
  LaneBody body_;
};

}  // namespace

LoopWidener::LoopWidener(const LanePlan& plan)
    : plan_(plan),
      preheader_(plan.loop().getLoopPreheader()),
      builder_(preheader_->getTerminator()),
      expander_(plan.analyses().evolution, "lanes") {
  llvm::ScalarEvolution& evolution = plan.analyses().evolution;
  llvm::Value* repeats = expand(evolution.getBackedgeTakenCount(&plan.loop()));
  trips_ =
      builder_.CreateAdd(builder_.CreateZExt(repeats, builder_.getInt64Ty()), builder_.getInt64(1));
  done_ = builder_.getInt64(0);
  for (llvm::PHINode* phi : plan.inductions())
    steps_[phi] = expand(llvm::cast<llvm::SCEVAddRecExpr>(evolution.getSCEV(phi))->getOperand(1));
  for (const LaneReduction& reduction : plan.reductions())
    partials_[reduction.phi] = reduction.phi->getIncomingValueForBlock(preheader_);
}

llvm::Value* LoopWidener::expand(const llvm::SCEV* value) {
  return expander_.expandCodeFor(value, value->getType(),
                                 preheader_->getTerminator()->getIterator());
}

void LoopWidener::addStage(unsigned lanes, llvm::Value* limit, bool streaming) {
  addStage(lanes, limit,
           [&](llvm::Value* end) { Stage(plan_, *this, lanes, streaming).emit(end); });
}

void LoopWidener::addStage(unsigned lanes, llvm::Value* limit,
                           llvm::function_ref<void(llvm::Value*)> emit) {
  if (builder_.GetInsertBlock() == preheader_) {
    preheader_->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(preheader_);
  }
  llvm::Value* left = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, limit, done_);
  llvm::Value* end = builder_.CreateAdd(done_, builder_.CreateAnd(left, -uint64_t{lanes}));
  llvm::BasicBlock *before = builder_.GetInsertBlock(), *entry = newBlock(plan_, "lanes");
  llvm::BasicBlock* after = newBlock(plan_, "lanes.after");
  builder_.CreateCondBr(builder_.CreateICmpEQ(done_, end), after, entry);

  llvm::DenseMap<llvm::PHINode*, llvm::Value*> earlier = partials_;
  builder_.SetInsertPoint(entry);
  emit(end);
  llvm::BasicBlock* last = builder_.GetInsertBlock();
  builder_.CreateBr(after);
  builder_.SetInsertPoint(after);
  for (const LaneReduction& reduction : plan_.reductions()) {
    llvm::PHINode* result = builder_.CreatePHI(reduction.phi->getType(), 2);
    result->addIncoming(std::exchange(partial(*reduction.phi), result), last);
    result->addIncoming(earlier.at(reduction.phi), before);
  }
  done_ = end;
}

void LoopWidener::defineInductions(LaneBody& body, llvm::Value* first_iteration) {
  for (llvm::PHINode* phi : plan_.inductions()) {
    llvm::Value *first = inductionAt(*phi, first_iteration), *step = steps_.at(phi);
    llvm::Value* offsets =
        builder_.CreateMul(builder_.CreateStepVector(body.widen(step->getType())),
                           builder_.CreateVectorSplat(body.lanes(), step));
    llvm::Value* all =
        phi->getType()->isPointerTy()
            ? builder_.CreatePtrAdd(first, offsets)
            : builder_.CreateAdd(builder_.CreateVectorSplat(body.lanes(), first), offsets);
    body.define(phi, first, all);
  }
}

llvm::Value* LoopWidener::inductionAt(llvm::PHINode& phi, llvm::Value* iteration) {
  llvm::Value *start = phi.getIncomingValueForBlock(preheader_), *step = steps_.at(&phi);
  llvm::Value* offset =
      builder_.CreateMul(builder_.CreateZExtOrTrunc(iteration, step->getType()), step);
  return phi.getType()->isPointerTy() ? builder_.CreatePtrAdd(start, offset)
                                      : builder_.CreateAdd(start, offset);
}

llvm::Value* LoopWidener::resumeValue(llvm::PHINode& phi) {
  return steps_.contains(&phi) ? inductionAt(phi, done_) : partials_.at(&phi);
}

void LoopWidener::finish() {
  llvm::Loop& loop = plan_.loop();
  llvm::BasicBlock *last = builder_.GetInsertBlock(), *exit = loop.getExitBlock();
  llvm::DenseMap<llvm::Value*, llvm::Value*> results;
  for (llvm::PHINode& phi : loop.getHeader()->phis()) {
    llvm::Value* value = resumeValue(phi);
    phi.setIncomingValueForBlock(preheader_, value);
    results[phi.getIncomingValueForBlock(loop.getLoopLatch())] = value;
  }
  loop.getHeader()->replacePhiUsesWith(preheader_, last);
  for (llvm::PHINode& phi : exit->phis())
    phi.addIncoming(results.lookup_or(phi.getIncomingValue(0), phi.getIncomingValue(0)), last);
  builder_.CreateCondBr(builder_.CreateICmpEQ(done_, trips_), exit, loop.getHeader());
}

unsigned widenIfCheaper(const LanePlan& plan, unsigned vector_bytes) {
  unsigned lanes = lanesWorthUsing(plan, vector_bytes);
  if (lanes == 0) return 0;
  LoopWidener widener(plan);
  widener.addStage(lanes, widener.trips());
  widener.finish();
  markWidened(*plan.loop().getLoopLatch()->getTerminator());
  llvm::addStringMetadataToLoop(&plan.loop(), kRemainderTag, 1);
  return lanes;
}

}  // namespace ferry::passes::cpu
