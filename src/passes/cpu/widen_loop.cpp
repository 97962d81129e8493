// A stage is a copy of the loop's blocks in which a varying value exists twice: as a vector, and as
// the scalar of its first lane. The scalar gives a consecutive access its address. Whichever of the
// two nothing uses is removed later.
#include "passes/cpu/widen_loop.h"

#include <llvm/Analysis/LoopIterator.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ferry::passes::cpu {
namespace {

// LLVM's vectoriser leaves such a loop alone.
llvm::MDNode* finishedLoopId(llvm::LLVMContext& context) {
  llvm::Metadata* flag = llvm::MDNode::get(
      context,
      {llvm::MDString::get(context, "llvm.loop.isvectorized"),
       llvm::ConstantAsMetadata::get(llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), 1))});
  llvm::MDNode* id = llvm::MDNode::getDistinct(context, {nullptr, flag});
  id->replaceOperandWith(0, id);
  return id;
}

}  // namespace

class Stage {
 public:
  Stage(LoopWidener& widener, unsigned lanes, bool streaming)
      : widener_(widener),
        plan_(widener.plan_),
        loop_(plan_.loop()),
        builder_(widener.builder_),
        lanes_(lanes),
        streaming_(streaming) {}

  void emit(llvm::Value* limit) {
    llvm::Value* done = widener_.done_;
    llvm::Value* left = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, limit, done);
    llvm::Value* end = builder_.CreateAdd(done, builder_.CreateAnd(left, -uint64_t{lanes_}));
    llvm::BasicBlock *before = builder_.GetInsertBlock(), *entry = newBlock("lanes");
    llvm::LoopBlocksRPO blocks(&loop_);
    blocks.perform(&plan_.analyses().loops);
    for (llvm::BasicBlock* block : blocks) scalars_[block] = newBlock("lanes.body");
    llvm::BasicBlock *fold = newBlock("lanes.fold"), *after = newBlock("lanes.after");
    builder_.CreateCondBr(builder_.CreateICmpEQ(done, end), after, entry);

    builder_.SetInsertPoint(entry);
    llvm::PHINode* iteration = emitHeader();
    for (llvm::BasicBlock* block : blocks) emitBlock(*block);
    builder_.SetInsertPoint(copyOf(loop_.getLoopLatch()));
    llvm::Value* next = builder_.CreateNUWAdd(iteration, builder_.getInt64(lanes_));
    iteration->addIncoming(next, builder_.GetInsertBlock());
    builder_.CreateCondBr(builder_.CreateICmpEQ(next, end), fold, iteration->getParent())
        ->setMetadata(llvm::LLVMContext::MD_loop, finishedLoopId(builder_.getContext()));
    connectPhis();
    foldReductions(before, fold, after);
    widener_.done_ = end;
  }

 private:
  llvm::BasicBlock* newBlock(const char* name) {
    llvm::BasicBlock* header = loop_.getHeader();
    return llvm::BasicBlock::Create(header->getContext(), name, header->getParent(), header);
  }

  llvm::Type* widen(llvm::Type* type) const { return llvm::FixedVectorType::get(type, lanes_); }
  llvm::Value* scalar(llvm::Value* value) const { return scalars_.lookup_or(value, value); }
  llvm::BasicBlock* copyOf(llvm::BasicBlock* block) const {
    return llvm::cast<llvm::BasicBlock>(scalar(block));
  }

  llvm::Value* vector(llvm::Value* value) {
    return plan_.isVarying(value) ? vectors_.at(value)
                                  : builder_.CreateVectorSplat(lanes_, scalar(value));
  }

  // Returns the number of the first lane's iteration.
  llvm::PHINode* emitHeader() {
    llvm::BasicBlock *entry = builder_.GetInsertBlock(), *header = copyOf(loop_.getHeader());
    llvm::IRBuilder<> phis(header);
    llvm::PHINode* iteration = phis.CreatePHI(builder_.getInt64Ty(), 2, "iteration");
    iteration->addIncoming(widener_.done_, entry);
    for (const LaneReduction& reduction : plan_.reductions()) {
      llvm::PHINode* parts = phis.CreatePHI(widen(reduction.phi->getType()), 2, "parts");
      parts->addIncoming(startOf(reduction), entry);
      vectors_[reduction.phi] = parts;
    }
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    for (const LaneReduction& reduction : plan_.reductions())
      scalars_[reduction.phi] = builder_.CreateExtractElement(vectors_[reduction.phi], uint64_t{0});
    for (llvm::PHINode* phi : plan_.inductions()) {
      llvm::Value *first = widener_.inductionAt(*phi, iteration), *step = widener_.steps_.at(phi);
      llvm::Value* offsets = builder_.CreateMul(builder_.CreateStepVector(widen(step->getType())),
                                                builder_.CreateVectorSplat(lanes_, step));
      scalars_[phi] = first;
      vectors_[phi] = phi->getType()->isPointerTy()
                          ? builder_.CreatePtrAdd(first, offsets)
                          : builder_.CreateAdd(builder_.CreateVectorSplat(lanes_, first), offsets);
    }
    return iteration;
  }

  llvm::Value* startOf(const LaneReduction& reduction) {
    llvm::Value* so_far = widener_.partials_.at(reduction.phi);
    if (!reduction.is_sum) return builder_.CreateVectorSplat(lanes_, so_far);
    llvm::Type* type = widen(so_far->getType());
    llvm::Constant* nothing = type->isFPOrFPVectorTy() ? llvm::ConstantFP::getNegativeZero(type)
                                                       : llvm::Constant::getNullValue(type);
    return builder_.CreateInsertElement(nothing, so_far, uint64_t{0});
  }

  void emitBlock(llvm::BasicBlock& block) {
    builder_.SetInsertPoint(copyOf(&block));
    for (llvm::Instruction& instruction : block) {
      builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
        if (&block != loop_.getHeader()) emitPhi(*phi);
      } else if (&instruction == loop_.getLoopLatch()->getTerminator() ||
                 (instruction.getType()->isVoidTy() && llvm::isAssumeLikeIntrinsic(&instruction))) {
        continue;
      } else if (!plan_.isVarying(&instruction)) {
        emitScalar(instruction);
      } else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
        emitAccess(instruction);
      } else {
        emitScalar(instruction);
        llvm::Value* result = emitVector(instruction);
        vectors_[&instruction] = result;
      }
    }
  }

  void emitPhi(llvm::PHINode& phi) {
    scalars_[&phi] = builder_.CreatePHI(phi.getType(), 2);
    if (plan_.isVarying(&phi)) vectors_[&phi] = builder_.CreatePHI(widen(phi.getType()), 2);
    inner_phis_.push_back(&phi);
  }

  void emitScalar(llvm::Instruction& instruction) {
    llvm::Instruction* copy = builder_.Insert(instruction.clone());
    for (llvm::Use& operand : copy->operands()) operand.set(scalar(operand));
    copy->setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
    copy->setMetadata(llvm::LLVMContext::MD_alias_scope, nullptr);
    if (copy->hasMetadata(llvm::LLVMContext::MD_loop))
      copy->setMetadata(llvm::LLVMContext::MD_loop, finishedLoopId(copy->getContext()));
    scalars_[&instruction] = copy;
  }

  llvm::Value* emitVector(llvm::Instruction& instruction) {
    llvm::Type* type = widen(instruction.getType());
    if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
      llvm::SmallVector<llvm::Value*> arguments;
      for (llvm::Use& argument : call->args())
        arguments.push_back(llvm::isVectorIntrinsicWithScalarOpAtArg(
                                call->getIntrinsicID(), argument.getOperandNo(), nullptr)
                                ? scalar(argument)
                                : vector(argument));
      llvm::CallInst* wide = builder_.CreateIntrinsic(type, call->getIntrinsicID(), arguments);
      wide->copyIRFlags(call);
      return wide;
    }
    llvm::Instruction* copy = instruction.clone();
    copy->mutateType(type);
    copy->dropUnknownNonDebugMetadata();
    bool is_address = llvm::isa<llvm::GetElementPtrInst>(copy);
    for (llvm::Use& operand : copy->operands())
      operand.set(is_address && !plan_.isVarying(operand) ? scalar(operand) : vector(operand));
    // A lane's part of a sum may overflow where the whole does not.
    auto updated = [&](const LaneReduction& one) { return one.update == &instruction; };
    if (type->isIntOrIntVectorTy() && llvm::any_of(plan_.reductions(), updated))
      copy->dropPoisonGeneratingFlags();
    return builder_.Insert(copy);
  }

  void emitAccess(llvm::Instruction& access) {
    llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
    llvm::Align alignment = llvm::getLoadStoreAlignment(&access);
    bool consecutive = plan_.isConsecutive(access);
    if (llvm::isa<llvm::LoadInst>(access)) {
      llvm::Type* type = widen(access.getType());
      llvm::Value* loaded = nullptr;
      if (consecutive)
        loaded = builder_.CreateAlignedLoad(type, scalar(address), alignment);
      else
        loaded = builder_.CreateMaskedGather(type, vector(address), alignment);
      vectors_[&access] = loaded;
      scalars_[&access] = builder_.CreateExtractElement(loaded, uint64_t{0});
      return;
    }
    llvm::Value* value = vector(access.getOperand(0));
    if (!consecutive) {
      builder_.CreateMaskedScatter(value, vector(address), alignment);
      return;
    }
    llvm::StoreInst* store = builder_.CreateAlignedStore(
        value, scalar(address), streaming_ ? llvm::Align(kCacheLineBytes) : alignment);
    if (streaming_)
      store->setMetadata(llvm::LLVMContext::MD_nontemporal,
                         llvm::MDNode::get(store->getContext(),
                                           llvm::ConstantAsMetadata::get(builder_.getInt32(1))));
  }

  void connectPhis() {
    for (llvm::PHINode* phi : inner_phis_) {
      for (auto [value, block] : llvm::zip(phi->incoming_values(), phi->blocks())) {
        llvm::BasicBlock* from = copyOf(block);
        llvm::cast<llvm::PHINode>(scalar(phi))->addIncoming(scalar(value), from);
        if (!plan_.isVarying(phi)) continue;
        auto* wide = llvm::cast<llvm::PHINode>(vectors_.at(phi));
        builder_.SetInsertPoint(from->getTerminator());
        bool repeated = wide->getBasicBlockIndex(from) >= 0;
        wide->addIncoming(repeated ? wide->getIncomingValueForBlock(from) : vector(value), from);
      }
    }
    for (const LaneReduction& reduction : plan_.reductions())
      llvm::cast<llvm::PHINode>(vectors_.at(reduction.phi))
          ->addIncoming(vectors_.at(reduction.update), copyOf(loop_.getLoopLatch()));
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
      llvm::Value* parts = vectors_.at(reduction.update);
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
  llvm::Loop& loop_;
  llvm::IRBuilder<>& builder_;
  unsigned lanes_;
  bool streaming_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> scalars_;  // blocks too
  llvm::DenseMap<llvm::Value*, llvm::Value*> vectors_;
  std::vector<llvm::PHINode*> inner_phis_;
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
