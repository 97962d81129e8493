// Takes code that reads and sets a thread's OpenMP state (device/openmp/region.h) through two
// placeholders. Gives code that hands the state down the call stack, as a new first parameter of
// every function that needs it, and of every function and call that goes through a pointer. A GPU
// has no cheap thread-local variable, and a parameter folds away once it is inlined.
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
  llvm::AttributeList attributes =
      withRegion(old.getAttributes(), old.arg_size(), old.getContext());
  llvm::Function* function = withType(old, withRegion(old.getFunctionType()), 1);
  function->setAttributes(attributes);
  function->getArg(0)->setName("region");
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
  replaceAndErase(old, call);
}

// `inherited` is null in a kernel, which sets its region before anything reads it.
void threadThrough(llvm::Function& function, llvm::Value* inherited, const Functions& changed) {
  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  llvm::AllocaInst* slot = builder.CreateAlloca(builder.getPtrTy());
  if (inherited) builder.CreateStore(inherited, slot);
  for (llvm::CallInst* call : instructionsIn<llvm::CallInst>(function)) {
    builder.SetInsertPoint(call);
    if (externalCallee(*call) == kSetRegion) {
      builder.CreateStore(call->getArgOperand(0), slot);
      call->eraseFromParent();
    } else if (externalCallee(*call) == kGetRegion) {
      replaceAndErase(*call, builder.CreateLoad(builder.getPtrTy(), slot));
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
