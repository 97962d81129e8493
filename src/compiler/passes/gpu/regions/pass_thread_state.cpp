#include "compiler/passes/gpu/regions/pass_thread_state.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

constexpr llvm::StringLiteral kGetRegion = "__ferry_current_region";
constexpr llvm::StringLiteral kSetRegion = "__ferry_set_region";

using Functions = llvm::SetVector<llvm::Function*>;

bool isCallOf(const llvm::Use& use) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
  return call && call->isCallee(&use);
}

bool isIndirect(const llvm::CallInst& call) { return !calleeOf(call) && !call.isInlineAsm(); }

bool usesRegionItself(llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](llvm::Instruction& instruction) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    llvm::StringRef name = externalCallee(instruction);
    return name == kGetRegion || name == kSetRegion || (call && isIndirect(*call));
  });
}

Functions functionsThatNeedRegion(llvm::Module& module) {
  Functions needy;
  for (llvm::Function& function : module) {
    function.removeDeadConstantUsers();
    if (function.isDeclaration()) continue;
    if (usesRegionItself(function) || !llvm::all_of(function.uses(), isCallOf))
      needy.insert(&function);
  }
  for (size_t i = 0; i < needy.size(); i++)
    for (llvm::Use& use : needy[i]->uses())
      if (isCallOf(use)) needy.insert(llvm::cast<llvm::CallInst>(use.getUser())->getFunction());
  return needy;
}

llvm::FunctionType* withRegion(llvm::FunctionType* type) {
  llvm::SmallVector<llvm::Type*> parameters = {llvm::PointerType::get(type->getContext(), 0)};
  llvm::append_range(parameters, type->params());
  return llvm::FunctionType::get(type->getReturnType(), parameters, type->isVarArg());
}

// Drops the attributes that count parameters or promise to touch no memory.
llvm::AttributeList withRegion(llvm::AttributeList attributes, unsigned arguments,
                               llvm::LLVMContext& llvm_context) {
  llvm::SmallVector<llvm::AttributeSet> parameters(1);
  for (unsigned i = 0; i < arguments; i++) parameters.push_back(attributes.getParamAttrs(i));
  llvm::AttributeSet function = attributes.getFnAttrs()
                                    .removeAttribute(llvm_context, llvm::Attribute::AllocSize)
                                    .removeAttribute(llvm_context, llvm::Attribute::Memory);
  return llvm::AttributeList::get(llvm_context, function, attributes.getRetAttrs(), parameters);
}

llvm::Function* addParameter(llvm::Function& old) {
  llvm::Function* function =
      llvm::Function::Create(withRegion(old.getFunctionType()), old.getLinkage());
  old.getParent()->getFunctionList().insert(old.getIterator(), function);
  function->copyAttributesFrom(&old);
  function->setAttributes(withRegion(old.getAttributes(), old.arg_size(), old.getContext()));
  function->copyMetadata(&old, 0);
  function->takeName(&old);
  function->splice(function->begin(), &old);
  function->getArg(0)->setName("region");
  for (llvm::Argument& parameter : old.args()) {
    llvm::Argument* moved = function->getArg(parameter.getArgNo() + 1);
    parameter.replaceAllUsesWith(moved);
    moved->takeName(&parameter);
  }
  old.replaceAllUsesWith(function);
  old.eraseFromParent();
  return function;
}

void addArgument(llvm::CallInst& old, llvm::Value* region) {
  llvm::SmallVector<llvm::Value*> arguments = {region};
  llvm::append_range(arguments, old.args());
  auto* call = llvm::CallInst::Create(withRegion(old.getFunctionType()), old.getCalledOperand(),
                                      arguments, "", old.getIterator());
  call->setCallingConv(old.getCallingConv());
  call->setAttributes(withRegion(old.getAttributes(), old.arg_size(), old.getContext()));
  call->copyMetadata(old);
  call->takeName(&old);
  old.replaceAllUsesWith(call);
  old.eraseFromParent();
}

// `inherited` is null in a kernel, which sets its region before anything reads it.
void threadThrough(llvm::Function& function, llvm::Value* inherited, const Functions& changed) {
  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  llvm::AllocaInst* slot = builder.CreateAlloca(builder.getPtrTy());
  if (inherited) builder.CreateStore(inherited, slot);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (!call) continue;
    builder.SetInsertPoint(call);
    if (externalCallee(*call) == kSetRegion) {
      builder.CreateStore(call->getArgOperand(0), slot);
      call->eraseFromParent();
    } else if (externalCallee(*call) == kGetRegion) {
      call->replaceAllUsesWith(builder.CreateLoad(builder.getPtrTy(), slot));
      call->eraseFromParent();
    } else if (isIndirect(*call) || changed.contains(calleeOf(*call))) {
      addArgument(*call, builder.CreateLoad(builder.getPtrTy(), slot));
    }
  }
  llvm::DominatorTree dominators(function);
  llvm::PromoteMemToReg(slot, dominators);
}

}  // namespace

void passThreadState(llvm::Module& module, Context& context) {
  std::vector<llvm::Function*> kernels = context.kernelFunctions(module);
  Functions changed;
  for (llvm::Function* function : functionsThatNeedRegion(module))
    if (!llvm::is_contained(kernels, function)) changed.insert(addParameter(*function));
  for (llvm::Function* kernel : kernels) threadThrough(*kernel, nullptr, changed);
  for (llvm::Function* function : changed) threadThrough(*function, function->getArg(0), changed);
}

}  // namespace ferry::passes
