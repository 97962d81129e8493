#include "compiler/passes/common/runtime_calls.h"

#include <llvm/IR/DebugInfoMetadata.h>

namespace ferry::passes {

llvm::Function* calleeOf(const llvm::CallBase& call) {
  return llvm::dyn_cast<llvm::Function>(call.getCalledOperand());
}

llvm::StringRef externalCallee(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
  const llvm::Function* callee = call ? calleeOf(*call) : nullptr;
  return callee && callee->isDeclaration() ? callee->getName() : "";
}

std::vector<llvm::CallInst*> callsIn(llvm::Function& function, llvm::StringRef prefix) {
  std::vector<llvm::CallInst*> calls = instructionsIn<llvm::CallInst>(function);
  std::erase_if(calls, [&](auto* call) { return !externalCallee(*call).starts_with(prefix); });
  return calls;
}

std::vector<llvm::CallInst*> runtimeCalls(llvm::Module& module, llvm::StringRef name) {
  std::vector<llvm::CallInst*> calls;
  llvm::Function* function = module.getFunction(name);
  if (!function || !function->isDeclaration()) return calls;
  for (llvm::Use& use : function->uses())
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser()); call && call->isCallee(&use))
      calls.push_back(call);
  return calls;
}

std::vector<llvm::CallInst*> runtimeCallsStartingWith(llvm::Module& module,
                                                      llvm::StringRef prefix) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Function& function : module)
    if (function.getName().starts_with(prefix))
      llvm::append_range(calls, runtimeCalls(module, function.getName()));
  return calls;
}

llvm::CallInst* callRuntime(llvm::IRBuilder<>& builder, llvm::StringRef name, llvm::Type* result,
                            llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::SmallVector<llvm::Type*> types;
  for (llvm::Value* argument : arguments) types.push_back(argument->getType());
  llvm::Function* caller = builder.GetInsertBlock()->getParent();
  llvm::CallInst* call = builder.CreateCall(
      caller->getParent()->getOrInsertFunction(name, llvm::FunctionType::get(result, types, false)),
      arguments);
  // The inliner hands the call's line to the runtime's code, which has none of its own.
  if (llvm::DISubprogram* source = caller->getSubprogram(); source && !call->getDebugLoc())
    call->setDebugLoc(llvm::DILocation::get(call->getContext(), source->getLine(), 0, source));
  return call;
}

llvm::Argument* parameterBehind(llvm::Value* value) {
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(value))
    for (llvm::User* user : load->getPointerOperand()->users())
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user)) value = store->getValueOperand();
  return llvm::dyn_cast<llvm::Argument>(value);
}

llvm::Value* stackSpace(llvm::Function& function, uint64_t bytes, llvm::Align alignment,
                        const llvm::Twine& name) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::IRBuilder<> builder(&entry, entry.begin());
  llvm::AllocaInst* space =
      builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), bytes), nullptr, name);
  space->setAlignment(alignment);
  return builder.CreateAddrSpaceCast(space, builder.getPtrTy());
}

llvm::Function* createHelper(llvm::Function& sibling, llvm::FunctionType* type,
                             const llvm::Twine& name) {
  llvm::Function* helper =
      llvm::Function::Create(type, llvm::GlobalValue::InternalLinkage, name, sibling.getParent());
  for (llvm::StringRef attribute : {"target-cpu", "target-features"})
    if (sibling.hasFnAttribute(attribute)) helper->addFnAttr(sibling.getFnAttribute(attribute));
  helper->addFnAttr(llvm::Attribute::AlwaysInline);
  helper->setConvergent();
  helper->setDoesNotThrow();
  llvm::BasicBlock::Create(sibling.getContext(), "entry", helper);
  return helper;
}

}  // namespace ferry::passes
