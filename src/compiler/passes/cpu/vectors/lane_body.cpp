#include "compiler/passes/cpu/vectors/lane_body.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/cpu/regions/constructs.h"
#include "compiler/passes/cpu/vectors/vector_math.h"

namespace ferry::passes::cpu {

void LaneBody::define(llvm::Value* original, llvm::Value* scalar, llvm::Value* vector) {
  scalars_[original] = scalar;
  if (vector) vectors_[original] = vector;
}

llvm::Value* LaneBody::vector(llvm::Value* original) {
  if (plan_.isVarying(original)) return vectors_.at(original);
  return builder_.CreateVectorSplat(lanes_, scalar(original));
}

void LaneBody::emitInstructions(llvm::BasicBlock& block, llvm::Value* mask) {
  for (llvm::Instruction& instruction : block) {
    if (llvm::isa<llvm::PHINode>(instruction) || instruction.isTerminator() ||
        (instruction.getType()->isVoidTy() && llvm::isAssumeLikeIntrinsic(&instruction)))
      continue;
    emitInstruction(instruction, mask);
  }
}

void LaneBody::emitInstruction(llvm::Instruction& instruction, llvm::Value* mask) {
  builder_.SetCurrentDebugLocation(instruction.getDebugLoc());
  if (plan_.arrays().arrayOf(instruction)) {
    emitArrayAccess(instruction, mask);
  } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
    emitStore(*store, mask);
  } else if (!plan_.isVarying(&instruction)) {
    define(&instruction, emitScalar(instruction));
  } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    emitLoad(*load, mask);
  } else if (plan_.isRepeated(instruction)) {
    if (llvm::Value* all = emitRepeated(instruction, mask))
      define(&instruction, builder_.CreateExtractElement(all, uint64_t{0}), all);
  } else {
    llvm::Value* all = emitVector(instruction, mask);
    define(&instruction, emitFirstLane(instruction, all, mask != nullptr), all);
  }
}

llvm::Instruction* LaneBody::emitScalar(llvm::Instruction& instruction) {
  llvm::Instruction* copy = builder_.Insert(instruction.clone());
  for (llvm::Use& operand : copy->operands()) operand.set(scalar(operand));
  forgetAliasScopes(*copy);
  return copy;
}

// Under a mask the first lane may be idle, and what the others promise does not hold for it. It
// must still lie in line with them.
llvm::Value* LaneBody::emitFirstLane(llvm::Instruction& instruction, llvm::Value* all,
                                     bool masked) {
  if (instruction.isIntDivRem() || llvm::isa<llvm::CallInst>(instruction))
    return builder_.CreateExtractElement(all, uint64_t{0});
  if (!masked) return emitScalar(instruction);
  llvm::Value* first = scalar(instruction.getOperand(0));
  if (llvm::isa<llvm::ZExtInst>(instruction) && instruction.hasNonNeg())
    return builder_.CreateSExt(first, instruction.getType());
  if (auto* bits = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&instruction);
      bits && bits->isDisjoint())
    return builder_.CreateAdd(first, scalar(instruction.getOperand(1)));
  llvm::Instruction* copy = emitScalar(instruction);
  copy->dropPoisonGeneratingAnnotations();
  return copy;
}

llvm::Value* LaneBody::emitVector(llvm::Instruction& instruction, llvm::Value* mask) {
  llvm::Type* type = widen(instruction.getType());
  if (llvm::Function* math = offeredVectorMath(instruction, lanes_)) {
    // An idle lane gets an argument that sends no function down its slow path.
    llvm::SmallVector<llvm::Value*> arguments;
    for (llvm::Value* argument : llvm::cast<llvm::CallInst>(instruction).args())
      arguments.push_back(
          mask ? builder_.CreateSelect(mask, vector(argument), llvm::ConstantFP::get(type, 0.5))
               : vector(argument));
    return builder_.CreateCall(math, arguments);
  }
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) {
    llvm::Intrinsic::ID id = call->getIntrinsicID();
    llvm::SmallVector<llvm::Value*> arguments;
    for (llvm::Use& argument : call->args()) {
      bool stays = llvm::isVectorIntrinsicWithScalarOpAtArg(id, argument.getOperandNo(), nullptr);
      arguments.push_back(stays ? scalar(argument) : vector(argument));
    }
    llvm::CallInst* wide = builder_.CreateIntrinsic(type, id, arguments);
    wide->copyIRFlags(call);
    return wide;
  }
  llvm::Instruction* copy = instruction.clone();
  copy->mutateType(type);
  copy->dropUnknownNonDebugMetadata();
  bool is_address = llvm::isa<llvm::GetElementPtrInst>(copy);
  for (llvm::Use& operand : copy->operands())
    operand.set(is_address && !plan_.isVarying(operand) ? scalar(operand) : vector(operand));
  if (mask && copy->isIntDivRem() && !llvm::isSafeToSpeculativelyExecute(&instruction))
    copy->setOperand(
        1, builder_.CreateSelect(mask, copy->getOperand(1), llvm::ConstantInt::get(type, 1)));
  // A lane's part of a sum may overflow where the whole does not.
  auto updated = [&](const LaneReduction& one) { return one.steps.contains(&instruction); };
  if (type->isIntOrIntVectorTy() && llvm::any_of(plan_.reductions(), updated))
    copy->dropPoisonGeneratingFlags();
  return builder_.Insert(copy);
}

// A loop over the lanes that are not idle. Returns null if nothing uses the result.
llvm::Value* LaneBody::emitRepeated(llvm::Instruction& instruction, llvm::Value* mask) {
  llvm::Function& function = *instruction.getFunction();
  llvm::Instruction* copy = instruction.clone();
  forgetAliasScopes(*copy);
  // A vector of bits has no address for each lane.
  auto in_memory = [&](llvm::Type* type) {
    return type->isIntegerTy(1) ? builder_.getInt8Ty() : type;
  };
  llvm::SmallVector<std::pair<llvm::Use*, llvm::Value*>> spilled;
  for (llvm::Use& operand : copy->operands()) {
    if (!plan_.isVarying(operand)) {
      operand.set(scalar(operand));
      continue;
    }
    llvm::Value* all = builder_.CreateZExt(vector(operand), widen(in_memory(operand->getType())));
    spilled.emplace_back(&operand, createLocal(function, all->getType(), "lanes.operand"));
    builder_.CreateStore(all, spilled.back().second);
  }
  llvm::Type* bits = builder_.getIntNTy(lanes_);
  llvm::Value* wanted =
      mask ? builder_.CreateBitCast(mask, bits) : llvm::Constant::getAllOnesValue(bits);
  llvm::BasicBlock *before = builder_.GetInsertBlock(), *turn = newBlock(plan_, "lanes.turn");
  builder_.CreateBr(turn);
  builder_.SetInsertPoint(turn);
  llvm::PHINode* left = builder_.CreatePHI(bits, 2);
  llvm::Value* lane = builder_.CreateZExt(
      builder_.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, left, builder_.getTrue()),
      builder_.getInt64Ty());
  for (auto [operand, place] : spilled) {
    llvm::Type *type = operand->get()->getType(), *stored = in_memory(type);
    operand->set(builder_.CreateTrunc(
        builder_.CreateLoad(stored, builder_.CreateInBoundsGEP(stored, place, lane)), type));
  }
  builder_.Insert(copy);
  llvm::Type* result = in_memory(copy->getType());
  llvm::Value* results = nullptr;
  if (!instruction.use_empty()) {
    results = createLocal(function, widen(result), "lanes.result");
    builder_.CreateStore(builder_.CreateZExt(copy, result),
                         builder_.CreateInBoundsGEP(result, results, lane));
  }
  llvm::Value* rest =
      builder_.CreateAnd(left, builder_.CreateSub(left, llvm::ConstantInt::get(bits, 1)));
  left->addIncoming(wanted, before);
  left->addIncoming(rest, turn);
  llvm::BasicBlock* after = newBlock(plan_, "lanes.turned");
  markWidened(*builder_.CreateCondBr(builder_.CreateIsNotNull(rest), turn, after));
  builder_.SetInsertPoint(after);
  if (!results) return nullptr;
  return builder_.CreateTrunc(builder_.CreateLoad(widen(result), results), widen(copy->getType()));
}

llvm::BasicBlock* newBlock(const LanePlan& plan, const char* name) {
  llvm::BasicBlock* header = plan.loop().getHeader();
  return llvm::BasicBlock::Create(header->getContext(), name, header->getParent(), header);
}

void forgetAliasScopes(llvm::Instruction& copy) {
  copy.setMetadata(llvm::LLVMContext::MD_noalias, nullptr);
  copy.setMetadata(llvm::LLVMContext::MD_alias_scope, nullptr);
}

void markWidened(llvm::Instruction& branch) {
  llvm::LLVMContext& context = branch.getContext();
  llvm::Metadata* yes = llvm::ConstantAsMetadata::get(llvm::IRBuilder<>(context).getInt32(1));
  llvm::Metadata* flag =
      llvm::MDNode::get(context, {llvm::MDString::get(context, "llvm.loop.isvectorized"), yes});
  llvm::MDNode* id = llvm::MDNode::getDistinct(context, {nullptr, flag});
  id->replaceOperandWith(0, id);
  branch.setMetadata(llvm::LLVMContext::MD_loop, id);
}

}  // namespace ferry::passes::cpu
