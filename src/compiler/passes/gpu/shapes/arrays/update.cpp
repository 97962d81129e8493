#include "compiler/passes/gpu/shapes/arrays/update.h"

#include <llvm/Analysis/Utils/Local.h>
#include <llvm/IR/IntrinsicInst.h>

namespace ferry::passes {
namespace {

using abi::TableOperation;

// An operation, and the operands through which an element's old value can pass in it.
struct Step {
  std::optional<TableOperation> operation;  // none for a conversion, which suits any
  llvm::SmallVector<unsigned, 2> ways;
};

// What it is to keep the first of two values when they compare in this way.
std::optional<TableOperation> keepingIf(llvm::CmpInst::Predicate predicate) {
  using enum TableOperation;
  using Compare = llvm::CmpInst;
  if (Compare::isFPPredicate(predicate)) predicate = Compare::getOrderedPredicate(predicate);
  switch (Compare::getStrictPredicate(predicate)) {
    case Compare::ICMP_SLT: return SignedMin;
    case Compare::ICMP_SGT: return SignedMax;
    case Compare::ICMP_ULT: return UnsignedMin;
    case Compare::ICMP_UGT: return UnsignedMax;
    case Compare::FCMP_OLT: return RealMin;
    case Compare::FCMP_OGT: return RealMax;
    default: return std::nullopt;
  }
}

Step stepOf(llvm::SelectInst& choice) {
  auto* test = llvm::dyn_cast<llvm::CmpInst>(choice.getCondition());
  if (!test || !test->hasOneUse()) return {};
  std::pair chosen(choice.getTrueValue(), choice.getFalseValue());
  std::optional<TableOperation> operation;
  if (chosen == std::pair(test->getOperand(0), test->getOperand(1)))
    operation = keepingIf(test->getPredicate());
  if (chosen == std::pair(test->getOperand(1), test->getOperand(0)))
    operation = keepingIf(test->getSwappedPredicate());
  return operation ? Step{operation, {1, 2}} : Step{};
}

Step stepOf(llvm::IntrinsicInst& call) {
  using enum TableOperation;
  if (auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&call))
    return {keepingIf(extreme->getPredicate()), {0, 1}};
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::fmuladd: return {Add, {2}};
    case llvm::Intrinsic::minnum: return {RealMin, {0, 1}};
    case llvm::Intrinsic::maxnum: return {RealMax, {0, 1}};
    default: return {};
  }
}

Step stepOf(llvm::Instruction& instruction) {
  using enum TableOperation;
  if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(&instruction)) return stepOf(*choice);
  if (auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction)) return stepOf(*call);
  switch (instruction.getOpcode()) {
    case llvm::Instruction::Add:
    case llvm::Instruction::FAdd: return {Add, {0, 1}};
    case llvm::Instruction::Sub:
    case llvm::Instruction::FSub: return {Add, {0}};
    case llvm::Instruction::FPExt:
    case llvm::Instruction::FPTrunc: return {std::nullopt, {0}};
    case llvm::Instruction::And: return {And, {0, 1}};
    case llvm::Instruction::Or: return {Or, {0, 1}};
    case llvm::Instruction::Xor: return {Xor, {0, 1}};
    default: return {};
  }
}

// What uses the value, if that is one operand; a select may also compare it.
llvm::Instruction* nextStep(llvm::Value& value) {
  if (value.hasOneUse()) return llvm::cast<llvm::Instruction>(value.user_back());
  if (!value.hasNUses(2)) return nullptr;
  for (llvm::User* user : value.users())
    if (auto* choice = llvm::dyn_cast<llvm::SelectInst>(user); choice && stepOf(*choice).operation)
      return choice;
  return nullptr;
}

// `operation` is that of the later steps, if they have one.
std::optional<Update> findOld(llvm::Value* value, std::optional<TableOperation> operation,
                              llvm::StoreInst& store, llvm::ScalarEvolution& evolution) {
  auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  if (!instruction || !nextStep(*instruction)) return std::nullopt;
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction)) {
    if (!operation || evolution.getSCEV(load->getPointerOperand()) !=
                          evolution.getSCEV(store.getPointerOperand()))
      return std::nullopt;
    return Update{&store, load, *operation};
  }
  Step step = stepOf(*instruction);
  if (operation && step.operation && operation != step.operation) return std::nullopt;
  for (unsigned way : step.ways)
    if (std::optional<Update> update = findOld(
            instruction->getOperand(way), operation ? operation : step.operation, store, evolution))
      return update;
  return std::nullopt;
}

// The parts of a complex number do not.
bool mayOverlap(llvm::StoreInst& a, llvm::StoreInst& b) {
  auto [a_base, a_offset] = splitOffset(a.getPointerOperand(), a.getDataLayout());
  auto [b_base, b_offset] = splitOffset(b.getPointerOperand(), b.getDataLayout());
  return a_base == b_base ? a_offset == b_offset : objectOf(a_base) == objectOf(b_base);
}

bool isOverwrittenBetween(llvm::LoadInst& load, llvm::StoreInst& store) {
  if (load.getParent() != store.getParent()) return true;
  return llvm::any_of(llvm::make_range(load.getIterator(), store.getIterator()),
                      [&](auto& between) {
                        auto* other = llvm::dyn_cast<llvm::StoreInst>(&between);
                        return other && mayOverlap(*other, store);
                      });
}

bool isElementType(llvm::Type* type) {
  return type->isIntegerTy(32) || type->isIntegerTy(64) || type->isFloatTy() || type->isDoubleTy();
}

llvm::Value* offsetInCopy(llvm::IRBuilder<>& builder, llvm::Value* address) {
  if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(address))
    return builder.CreateAdd(
        offsetInCopy(builder, element->getPointerOperand()),
        builder.CreateSExtOrTrunc(llvm::emitGEPOffset(&builder, element->getDataLayout(), element),
                                  builder.getInt64Ty()));
  if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(address))
    return offsetInCopy(builder, cast->getPointerOperand());
  return builder.CreatePtrDiff(builder.getInt8Ty(), address,
                               builder.CreateAddrSpaceCast(objectOf(address), address->getType()));
}

}  // namespace

llvm::Value* Update::onlyOperand() const {
  llvm::Instruction& only = *nextStep(*old);
  Step step = stepOf(only);
  if (&only != store->getValueOperand() || step.ways.size() != 2) return nullptr;
  return only.getOperand(step.ways[only.getOperand(step.ways[0]) == old]);
}

llvm::Value* Update::offset(llvm::IRBuilder<>& builder) const {
  return offsetInCopy(builder, address());
}

llvm::Value* Update::takeContribution(llvm::Constant* identity) const {
  // A part of an integer sum may overflow where the whole did not.
  for (llvm::Instruction* step = nextStep(*old); step != store; step = nextStep(*step))
    step->dropPoisonGeneratingFlags();
  replaceAndErase(*old, identity);
  llvm::Value* contribution = store->getValueOperand();
  store->eraseFromParent();
  return contribution;
}

std::optional<Update> asUpdate(llvm::StoreInst& store, llvm::ScalarEvolution& evolution) {
  llvm::Type* type = store.getValueOperand()->getType();
  if (!isElementType(type)) return std::nullopt;
  std::optional<Update> update = findOld(store.getValueOperand(), std::nullopt, store, evolution);
  if (!update || update->old->getType() != type || isOverwrittenBetween(*update->old, store))
    return std::nullopt;
  return update;
}

std::optional<Update> mergeOf(llvm::LoadInst& load, llvm::ScalarEvolution& evolution) {
  llvm::Instruction* step = nextStep(load);
  auto* store = step ? llvm::dyn_cast_or_null<llvm::StoreInst>(nextStep(*step)) : nullptr;
  std::optional<Update> update = store ? asUpdate(*store, evolution) : std::nullopt;
  return update && update->onlyOperand() == &load ? update : std::nullopt;
}

}  // namespace ferry::passes
