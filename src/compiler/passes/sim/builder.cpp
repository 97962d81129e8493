#include "compiler/passes/sim/builder.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/passes/common/control_flow.h"
#include "compiler/passes/context.h"

namespace ferry::passes::sim {
namespace {

constexpr llvm::StringLiteral kPlaceholderPrefix = "ferry.sim.hook.";

llvm::FunctionCallee placeholder(llvm::Module& module, Hook hook, llvm::FunctionType* type) {
  return module.getOrInsertFunction(
      (kPlaceholderPrefix + llvm::Twine(static_cast<size_t>(hook))).str(), type);
}

llvm::Type* resultOf(Hook hook, llvm::IRBuilder<>& builder) {
  switch (hook) {
    case Hook::Barrier: return builder.getInt32Ty();
    case Hook::Exchange:
    case Hook::Converge:
    case Hook::Nanoseconds: return builder.getInt64Ty();
    default: return builder.getVoidTy();
  }
}

llvm::Constant* namedConstant(llvm::Module& module, const std::string& name,
                              llvm::Constant* value) {
  if (llvm::GlobalVariable* existing = module.getNamedGlobal(name)) return existing;
  return new llvm::GlobalVariable(module, value->getType(), true, llvm::GlobalValue::PrivateLinkage,
                                  value, name, nullptr, llvm::GlobalValue::NotThreadLocal, 0);
}

void markUnchecked(llvm::Instruction* instruction) {
  instruction->setMetadata("ferry.sim", llvm::MDNode::get(instruction->getContext(), {}));
}

}  // namespace

std::optional<Hook> hookOf(const llvm::Function* function) {
  llvm::StringRef name = function ? function->getName() : "";
  size_t offset = 0;
  if (!name.consume_front(kPlaceholderPrefix) || name.getAsInteger(10, offset)) return std::nullopt;
  return static_cast<Hook>(offset);
}

bool isSimulatorAccess(const llvm::Instruction& instruction) {
  return instruction.hasMetadata("ferry.sim");
}

Builder::Builder(llvm::Instruction& before) : IRBuilder(&before), origin_(before) {}

llvm::Value* Builder::team() {
  llvm::BasicBlock& entry = GetInsertBlock()->getParent()->getEntryBlock();
  if (auto* first = llvm::dyn_cast<llvm::CallInst>(&entry.front()))
    if (hookOf(first->getCalledFunction()) == Hook::Team) return first;
  auto* type = llvm::FunctionType::get(getPtrTy(), false);
  return llvm::CallInst::Create(placeholder(*entry.getModule(), Hook::Team, type), "team",
                                entry.begin());
}

llvm::Constant* Builder::site() {
  llvm::Module& module = *GetInsertBlock()->getModule();
  SourceLocation where = locationOf(origin_);
  llvm::Constant* file = namedConstant(module, "file." + where.file,
                                       llvm::ConstantDataArray::getString(Context, where.file));
  return namedConstant(
      module, "site." + where.text(),
      llvm::ConstantStruct::getAnon({file, getInt32(where.line), getInt32(where.column)}));
}

llvm::Value* Builder::fieldAddress(size_t offset) { return CreatePtrAdd(team(), getInt64(offset)); }

llvm::Value* Builder::field(size_t offset, llvm::Type* type) {
  return loadUnchecked(type, fieldAddress(offset));
}

void Builder::setField(size_t offset, llvm::Value* value) {
  markUnchecked(CreateStore(value, fieldAddress(offset)));
}

llvm::Value* Builder::loadUnchecked(llvm::Type* type, llvm::Value* address) {
  llvm::LoadInst* load = CreateLoad(type, address);
  markUnchecked(load);
  return load;
}

llvm::Value* Builder::lane(unsigned lanes) {
  return CreateAnd(field(offsetof(abi::sim::Team, thread), getInt32Ty()), lanes - 1);
}

llvm::Value* Builder::flat(llvm::Value* pointer) {
  return CreateAddrSpaceCast(pointer, pointer->getType()->getWithNewType(getPtrTy()));
}

llvm::CallInst* Builder::call(Hook hook, llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Value*, 6> values = {team(), site()};
  llvm::append_range(values, arguments);
  llvm::SmallVector<llvm::Type*, 6> types;
  for (llvm::Value* value : values) types.push_back(value->getType());
  auto* type = llvm::FunctionType::get(resultOf(hook, *this), types, false);
  return CreateCall(placeholder(*GetInsertBlock()->getModule(), hook, type), values);
}

llvm::Value* Builder::warpOp(abi::sim::WarpOp op, llvm::Value* mask, llvm::Value* value,
                             llvm::Value* operand) {
  llvm::Value* word = getInt64(0);
  if (value && value->getType()->isPointerTy()) {
    word = address(value);
  } else if (value) {
    llvm::Type* bits = getIntNTy(value->getType()->getPrimitiveSizeInBits());
    word = CreateZExt(CreateBitCast(value, bits), getInt64Ty());
  }
  // orderConvergence() fills in the last argument of Converge.
  return call(mask ? Hook::Exchange : Hook::Converge,
              {constant(op), word, operand ? operand : getInt32(0), mask ? mask : getInt32(0)});
}

llvm::Value* Builder::fromWord(llvm::Value* word, llvm::Type* type) {
  if (type->isPointerTy()) return CreateAddrSpaceCast(CreateIntToPtr(word, getPtrTy()), type);
  return CreateBitCast(CreateTrunc(word, getIntNTy(type->getPrimitiveSizeInBits())), type);
}

void Builder::continueIfRarely(llvm::Value* condition) {
  llvm::DebugLoc place = getCurrentDebugLocation();
  SetInsertPoint(rarelyIf(condition, &*GetInsertPoint()));
  SetCurrentDebugLocation(place);
}

llvm::Instruction& startOf(llvm::Function& function) {
  return *llvm::find_if_not(function.getEntryBlock(), [](llvm::Instruction& instruction) {
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      return local->isStaticAlloca();
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    return call && hookOf(call->getCalledFunction()) == Hook::Team;
  });
}

}  // namespace ferry::passes::sim
