#include "passes/cpu/widen_loop.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <utility>

namespace ferry::passes::cpu {

// One copy of the loop.
class Stage {
 public:
  Stage(LoopWidener& widener, unsigned lanes, bool streaming)
      : widener_(widener),
        plan_(widener.plan_),
        builder_(widener.builder_),
        lanes_(lanes),
        body_(plan_, builder_, lanes, streaming) {}

  void emit(llvm::Value* limit) {
    llvm::Value* done = widener_.done_;
    llvm::Value* left = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, limit, done);
    llvm::Value* end = builder_.CreateAdd(done, builder_.CreateAnd(left, -uint64_t{lanes_}));
    llvm::BasicBlock *before = builder_.GetInsertBlock(), *entry = body_.newBlock("lanes");
    llvm::BasicBlock *fold = body_.newBlock("lanes.fold"), *after = body_.newBlock("lanes.after");
    builder_.CreateCondBr(builder_.CreateICmpEQ(done, end), after, entry);

    builder_.SetInsertPoint(entry);
    llvm::PHINode* iteration = emitHeader();
    if (plan_.needsMasks())
      emitMaskedFlow(body_);
    else
      emitUniformFlow(body_);
    llvm::BasicBlock* latch = builder_.GetInsertBlock();
    llvm::Value* next = builder_.CreateNUWAdd(iteration, builder_.getInt64(lanes_));
    iteration->addIncoming(next, latch);
    for (const LaneReduction& reduction : plan_.reductions())
      llvm::cast<llvm::PHINode>(body_.vector(reduction.phi))
          ->addIncoming(body_.vector(reduction.update), latch);
    markWidened(
        *builder_.CreateCondBr(builder_.CreateICmpEQ(next, end), fold, iteration->getParent()));
    foldReductions(before, fold, after);
    widener_.done_ = end;
  }

 private:
  // Returns the number of the first lane's iteration.
  llvm::PHINode* emitHeader() {
    llvm::BasicBlock *entry = builder_.GetInsertBlock(), *header = body_.newBlock("lanes.header");
    llvm::IRBuilder<> phis(header);
    llvm::PHINode* iteration = phis.CreatePHI(builder_.getInt64Ty(), 2, "iteration");
    iteration->addIncoming(widener_.done_, entry);
    for (const LaneReduction& reduction : plan_.reductions()) {
      llvm::PHINode* parts = phis.CreatePHI(body_.widen(reduction.phi->getType()), 2, "parts");
      parts->addIncoming(startOf(reduction), entry);
      body_.define(reduction.phi, llvm::PoisonValue::get(reduction.phi->getType()), parts);
    }
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);

    for (llvm::PHINode* phi : plan_.inductions()) {
      llvm::Value *first = widener_.inductionAt(*phi, iteration), *step = widener_.steps_.at(phi);
      llvm::Value* offsets =
          builder_.CreateMul(builder_.CreateStepVector(body_.widen(step->getType())),
                             builder_.CreateVectorSplat(lanes_, step));
      llvm::Value* all =
          phi->getType()->isPointerTy()
              ? builder_.CreatePtrAdd(first, offsets)
              : builder_.CreateAdd(builder_.CreateVectorSplat(lanes_, first), offsets);
      body_.define(phi, first, all);
    }
    return iteration;
  }

  llvm::Value* startOf(const LaneReduction& reduction) {
    llvm::Value* so_far = widener_.partials_.at(reduction.phi);
    if (!reduction.is_sum) return builder_.CreateVectorSplat(lanes_, so_far);
    llvm::Type* type = body_.widen(so_far->getType());
    llvm::Constant* nothing = type->isFPOrFPVectorTy() ? llvm::ConstantFP::getNegativeZero(type)
                                                       : llvm::Constant::getNullValue(type);
    return builder_.CreateInsertElement(nothing, so_far, uint64_t{0});
  }

  llvm::Value* combine(const LaneReduction& reduction, llvm::Value* one, llvm::Value* other) {
    if (reduction.is_sum)
      return one->getType()->isFPOrFPVectorTy() ? builder_.CreateFAdd(one, other)
                                                : builder_.CreateAdd(one, other);
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(reduction.update))
      return builder_.CreateBinaryIntrinsic(call->getIntrinsicID(), one, other);
    auto* choice = llvm::cast<llvm::SelectInst>(reduction.update);
    auto* test = llvm::cast<llvm::FCmpInst>(choice->getCondition());
    auto pick = [&](llvm::Value* operand) { return operand == reduction.phi ? one : other; };
    return builder_.CreateSelect(
        builder_.CreateFCmp(test->getPredicate(), pick(test->getOperand(0)),
                            pick(test->getOperand(1))),
        pick(choice->getTrueValue()), pick(choice->getFalseValue()));
  }

  void foldReductions(llvm::BasicBlock* before, llvm::BasicBlock* fold, llvm::BasicBlock* after) {
    builder_.SetInsertPoint(fold);
    for (const LaneReduction& reduction : plan_.reductions()) {
      llvm::Value* parts = body_.vector(reduction.update);
      for (unsigned half = lanes_ / 2; half > 0; half /= 2) {
        llvm::Value* low =
            builder_.CreateShuffleVector(parts, llvm::createSequentialMask(0, half, 0));
        llvm::Value* high =
            builder_.CreateShuffleVector(parts, llvm::createSequentialMask(half, half, 0));
        parts = combine(reduction, low, high);
      }
      llvm::PHINode* result = llvm::IRBuilder<>(after).CreatePHI(reduction.phi->getType(), 2);
      result->addIncoming(builder_.CreateExtractElement(parts, uint64_t{0}), fold);
      result->addIncoming(std::exchange(widener_.partials_[reduction.phi], result), before);
    }
    builder_.CreateBr(after);
    builder_.SetInsertPoint(after);
  }

  LoopWidener& widener_;
  const LanePlan& plan_;
  llvm::IRBuilder<>& builder_;
  unsigned lanes_;
  LaneBody body_;
};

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
  if (builder_.GetInsertBlock() == preheader_) {
    preheader_->getTerminator()->eraseFromParent();
    builder_.SetInsertPoint(preheader_);
  }
  Stage(*this, lanes, streaming).emit(limit);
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

}  // namespace ferry::passes::cpu
