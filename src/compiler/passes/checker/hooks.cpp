#include "compiler/passes/checker/hooks.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "abi/kernel_name.h"
#include "compiler/passes/common/source_files.h"

namespace ferry::passes::checker {

llvm::CallInst* Hooks::call(llvm::IRBuilder<>& builder, llvm::StringRef name,
                            llvm::ArrayRef<llvm::Value*> arguments, llvm::Type* result) {
  llvm::SmallVector<llvm::Value*> values;
  llvm::SmallVector<llvm::Type*> types;
  for (llvm::Value* argument : arguments) {
    bool pointer = argument->getType()->isPointerTy();
    values.push_back(pointer ? builder.CreateAddrSpaceCast(argument, builder.getPtrTy())
                             : argument);
    types.push_back(values.back()->getType());
  }
  auto* type = llvm::FunctionType::get(result ? result : builder.getVoidTy(), types, false);
  llvm::FunctionCallee hook =
      module_.getOrInsertFunction((abi::check::kHookPrefix + name).str(), type);
  llvm::cast<llvm::Function>(hook.getCallee())->setDoesNotThrow();
  return builder.CreateCall(hook, values);
}

llvm::Constant* Hooks::constant(llvm::Constant* value) {
  auto* variable = new llvm::GlobalVariable(
      module_, value->getType(), true, llvm::GlobalValue::PrivateLinkage, value, "ferry.check");
  return llvm::ConstantExpr::getPointerBitCastOrAddrSpaceCast(
      variable, llvm::PointerType::getUnqual(module_.getContext()));
}

llvm::Constant* Hooks::text(llvm::StringRef value) {
  llvm::Constant*& known = texts_[value];
  if (!known) known = constant(llvm::ConstantDataArray::getString(module_.getContext(), value));
  return known;
}

llvm::Constant* Hooks::site(llvm::StringRef file, llvm::StringRef function,
                            llvm::StringRef variable, uint32_t line, uint32_t column,
                            uint32_t flags) {
  llvm::IRBuilder<> types(module_.getContext());
  flags |= ++sites_ << abi::check::Site::kCountShift;
  return constant(llvm::ConstantStruct::getAnon({text(file), text(function), text(variable),
                                                 types.getInt32(line), types.getInt32(column),
                                                 types.getInt32(flags)}));
}

llvm::Constant* Hooks::site(const llvm::Instruction& instruction, llvm::StringRef variable,
                            uint32_t flags) {
  const llvm::DILocation* place = instruction.getDebugLoc();
  if (!place) return site("", "", variable, 0, 0, flags);
  // An outlined region is named after the function that holds it.
  llvm::StringRef symbol = instruction.getFunction()->getName();
  symbol = symbol.split(".").first.split("_omp_outlined").first.split("_debug__").first;
  return site(fileOf(*place->getScope()), abi::enclosingFunction(symbol), variable,
              place->getLine(), place->getColumn(), flags);
}

llvm::Constant* Hooks::siteWithNoLine(llvm::StringRef variable) {
  return site("", "", variable, 0, 0, 0);
}

llvm::Constant* Hooks::flagsOf(llvm::Constant& site) {
  llvm::Constant* fields =
      llvm::cast<llvm::GlobalVariable>(site.stripPointerCasts())->getInitializer();
  return fields->getAggregateElement(fields->getNumOperands() - 1);
}

llvm::Instruction* after(llvm::Instruction& instruction) {
  auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(&instruction);
  if (!invoke) return instruction.getNextNode();
  return &*llvm::SplitEdge(invoke->getParent(), invoke->getNormalDest())->getFirstInsertionPt();
}

BuilderAt::BuilderAt(llvm::Instruction* before) : llvm::IRBuilder<>(before) {
  llvm::DISubprogram* function = before->getFunction()->getSubprogram();
  if (function && !getCurrentDebugLocation())
    SetCurrentDebugLocation(llvm::DILocation::get(getContext(), 0, 0, function));
}

std::vector<llvm::CallBase*> callsIn(llvm::Function& function) {
  std::vector<llvm::CallBase*> calls = instructionsIn<llvm::CallBase>(function);
  std::erase_if(calls, [](llvm::CallBase* call) {
    return llvm::isa<llvm::IntrinsicInst>(call) || call->isInlineAsm() || call->isMustTailCall();
  });
  return calls;
}

llvm::StringRef calleeName(const llvm::CallBase& call) {
  const auto* callee =
      llvm::dyn_cast<llvm::GlobalValue>(call.getCalledOperand()->stripPointerCasts());
  return callee ? callee->getName() : "";
}

}  // namespace ferry::passes::checker
