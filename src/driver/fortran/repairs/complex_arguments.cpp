#include "driver/fortran/repairs/complex_arguments.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace ferry::driver {
namespace {

bool isComplex(const llvm::Type* type) {
  const auto* pair = llvm::dyn_cast<llvm::StructType>(type);
  return pair && pair->isLiteral() && pair->getNumElements() == 2 &&
         pair->containsHomogeneousTypes() && pair->getElementType(0)->isFloatingPointTy();
}

bool takesComplex(const llvm::FunctionType* type) { return llvm::any_of(type->params(), isComplex); }

llvm::FunctionType* byAddress(const llvm::FunctionType* type) {
  std::vector<llvm::Type*> parameters;
  for (llvm::Type* parameter : type->params())
    parameters.push_back(isComplex(parameter) ? llvm::PointerType::get(type->getContext(), 0)
                                              : parameter);
  return llvm::FunctionType::get(type->getReturnType(), parameters, type->isVarArg());
}

// For a function or a call.
template <typename Callable>
void markByValue(Callable& callable, unsigned index, llvm::Type* complex) {
  llvm::LLVMContext& context = complex->getContext();
  llvm::Align alignment(complex->getStructElementType(0)->getScalarSizeInBits() / 8);
  callable.addParamAttr(index, llvm::Attribute::getWithByValType(context, complex));
  callable.addParamAttr(index, llvm::Attribute::getWithAlignment(context, alignment));
}

void repairCall(llvm::CallInst& call) {
  llvm::IRBuilder<> entry(&call.getFunction()->getEntryBlock().front());
  for (llvm::Use& argument : call.args()) {
    if (!isComplex(argument->getType())) continue;
    llvm::Value* copy = entry.CreateAlloca(argument->getType());
    llvm::IRBuilder<>(&call).CreateStore(argument, copy);
    markByValue(call, argument.getOperandNo(), argument->getType());
    argument.set(copy);
  }
  call.mutateFunctionType(byAddress(call.getFunctionType()));
}

void repairFunction(llvm::Function& old) {
  llvm::Function* fresh = llvm::Function::Create(byAddress(old.getFunctionType()), old.getLinkage(),
                                                 "", old.getParent());
  fresh->takeName(&old);
  fresh->copyAttributesFrom(&old);
  fresh->copyMetadata(&old, 0);
  fresh->splice(fresh->begin(), &old);
  for (llvm::Argument& argument : old.args()) {
    llvm::Value* value = fresh->getArg(argument.getArgNo());
    if (isComplex(argument.getType())) {
      markByValue(*fresh, argument.getArgNo(), argument.getType());
      if (fresh->empty()) continue;
      value = llvm::IRBuilder<>(&fresh->front().front()).CreateLoad(argument.getType(), value);
    }
    argument.replaceAllUsesWith(value);
  }
  old.replaceAllUsesWith(fresh);
  old.eraseFromParent();
}

}  // namespace

void repairComplexArguments(llvm::Module& nvptx) {
  for (llvm::Function& function : llvm::make_early_inc_range(nvptx)) {
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
        if (takesComplex(call->getFunctionType())) repairCall(*call);
    if (takesComplex(function.getFunctionType())) repairFunction(function);
  }
}

}  // namespace ferry::driver
