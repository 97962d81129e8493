#include "compiler/passes/checker/updates.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/checker/hooks.h"

namespace ferry::passes::checker {
namespace {

using abi::check::Site;
using abi::check::Update;

// Unoptimised code works out an address anew each time that the source names it.
bool areAlike(const llvm::Value* one, const llvm::Value* other, int depth = 6) {
  if (one == other) return true;
  const auto *left = llvm::dyn_cast<llvm::Instruction>(one),
             *right = llvm::dyn_cast<llvm::Instruction>(other);
  if (!left || !right || depth == 0 || llvm::isa<llvm::AllocaInst, llvm::CallBase>(left) ||
      !left->isSameOperationAs(right))
    return false;
  return llvm::all_of(llvm::zip(left->operand_values(), right->operand_values()), [&](auto pair) {
    return areAlike(std::get<0>(pair), std::get<1>(pair), depth - 1);
  });
}

struct Operation {
  Update update = Update::None;
  llvm::SmallVector<const llvm::Value*, 2> operands;  // that the old value may be
};

Operation callOf(const llvm::CallBase& call) {
  if (call.getIntrinsicID() == llvm::Intrinsic::fmuladd)
    return {Update::Add, {call.getArgOperand(2)}};
  llvm::StringRef name = calleeName(call);
  auto is = [&](llvm::StringRef kind) {
    return call.arg_size() == 2 &&
           (call.getIntrinsicID() ? name.contains(kind) : name.rtrim("fl") == ("f" + kind).str());
  };
  if (!is("max") && !is("min")) return {};
  return {is("max") ? Update::Max : Update::Min, {call.getArgOperand(0), call.getArgOperand(1)}};
}

Operation operationOf(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) return callOf(*call);
  auto either = [&](Update update) {
    return Operation{update, {instruction.getOperand(0), instruction.getOperand(1)}};
  };
  switch (instruction.getOpcode()) {
    case llvm::Instruction::Add:
    case llvm::Instruction::FAdd: return either(Update::Add);
    case llvm::Instruction::Sub:
    case llvm::Instruction::FSub:
    case llvm::Instruction::GetElementPtr: return {Update::Add, {instruction.getOperand(0)}};
    case llvm::Instruction::Mul:
    case llvm::Instruction::FMul: return either(Update::Multiply);
    case llvm::Instruction::And: return either(Update::And);
    case llvm::Instruction::Or: return either(Update::Or);
    case llvm::Instruction::Xor: return either(Update::Xor);
    default: return {};
  }
}

struct Statement {
  Update update = Update::None;
  const llvm::LoadInst* read = nullptr;
};

// Follows one kind of operator, as in `x = x + y + z`, down to a read of the address.
Statement findRead(const llvm::Value* value, const llvm::Value* address, Update so_far, int depth) {
  while (const auto* cast = llvm::dyn_cast<llvm::CastInst>(value)) value = cast->getOperand(0);
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(value))
    return areAlike(load->getPointerOperand(), address) ? Statement{so_far, load} : Statement{};
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
  Operation operation = instruction && depth > 0 ? operationOf(*instruction) : Operation{};
  if (so_far != Update::None && operation.update != so_far) return {};
  for (const llvm::Value* operand : operation.operands)
    if (Statement found = findRead(operand, address, operation.update, depth - 1); found.read)
      return found;
  return {};
}

Statement statementOf(const llvm::StoreInst& store) {
  constexpr int kMostOperators = 6;
  return findRead(store.getValueOperand(), store.getPointerOperand(), Update::None, kMostOperators);
}

Update updateOf(const llvm::Instruction& access) {
  constexpr int kLongestStatement = 64;
  const llvm::Instruction* next = &access;
  for (int count = 0; next && count < kLongestStatement; count++, next = next->getNextNode()) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(next);
    if (!store) continue;
    Statement statement = statementOf(*store);
    if (store == &access || statement.read == &access) return statement.update;
  }
  return Update::None;
}

}  // namespace

uint32_t adviceFlags(const llvm::Instruction& access) {
  if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(access)) return 0;
  return (llvm::getLoadStoreType(&access)->isPointerTy() ? Site::kPointer : 0) |
         static_cast<uint32_t>(updateOf(access)) << Site::kUpdateShift;
}

}  // namespace ferry::passes::checker
