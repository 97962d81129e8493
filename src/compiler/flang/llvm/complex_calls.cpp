#include "compiler/flang/llvm/complex_calls.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "compiler/passes/common/editing.h"

namespace ferry::flang {
namespace {

using llvm::Type;
using llvm::Value;

bool isComplex(const Type* type) {
  const auto* pair = llvm::dyn_cast<llvm::StructType>(type);
  return pair && pair->isLiteral() && pair->getNumElements() == 2 &&
         pair->containsHomogeneousTypes() && pair->getElementType(0)->isFloatingPointTy();
}

enum class Passing {
  Unchanged,
  ByAddress,   // NVIDIA's arguments
  AsIntegers,  // [2 x i32]: AMD's complex(4)
  AsTwoParts,  // AMD's other arguments
};

class Convention {
 public:
  explicit Convention(abi::Isa isa) : amd_(isa == abi::Isa::Amdgcn) {}

  Passing argument(Type* type) const {
    if (!isComplex(type)) return Passing::Unchanged;
    if (!amd_) return Passing::ByAddress;
    return type->getStructElementType(0)->isFloatTy() ? Passing::AsIntegers : Passing::AsTwoParts;
  }

  llvm::FunctionType* lowered(llvm::FunctionType* type) const {
    std::vector<Type*> parameters;
    for (Type* parameter : type->params()) {
      Passing passing = argument(parameter);
      if (passing == Passing::AsTwoParts)
        llvm::append_range(parameters, parameter->subtypes());
      else if (passing == Passing::ByAddress)
        parameters.push_back(llvm::PointerType::get(type->getContext(), 0));
      else
        parameters.push_back(direct(parameter));
    }
    return llvm::FunctionType::get(direct(type->getReturnType()), parameters, type->isVarArg());
  }

  // The type of a result, or of an argument that is passed whole.
  Type* direct(Type* type) const {
    if (argument(type) != Passing::AsIntegers) return type;
    return llvm::ArrayType::get(Type::getInt32Ty(type->getContext()), 2);
  }

 private:
  bool amd_;
};

Value* join(llvm::IRBuilder<>& builder, Type* pair, Value* first, Value* second) {
  Value* half = builder.CreateInsertValue(llvm::PoisonValue::get(pair), first, 0);
  return builder.CreateInsertValue(half, second, 1);
}

// Between {float, float} and [2 x i32].
Value* recast(llvm::IRBuilder<>& builder, Value* value, Type* type) {
  if (value->getType() == type) return value;
  auto part = [&](unsigned index) {
    return builder.CreateBitCast(builder.CreateExtractValue(value, index),
                                 type->getContainedType(0));
  };
  return join(builder, type, part(0), part(1));
}

// For a function or a call.
template <typename Callable>
void markByValue(Callable& callable, unsigned index, Type* complex) {
  llvm::LLVMContext& context = complex->getContext();
  llvm::Align alignment(complex->getStructElementType(0)->getScalarSizeInBits() / 8);
  callable.addParamAttr(index, llvm::Attribute::getWithByValType(context, complex));
  callable.addParamAttr(index, llvm::Attribute::getWithAlignment(context, alignment));
}

void repairCall(llvm::CallInst& old, const Convention& convention) {
  llvm::IRBuilder<> entry(&old.getFunction()->getEntryBlock().front());
  llvm::IRBuilder<> builder(&old);
  std::vector<Value*> arguments;
  for (Value* argument : old.args()) {
    Passing passing = convention.argument(argument->getType());
    if (passing == Passing::AsTwoParts) {
      for (unsigned part : {0, 1}) arguments.push_back(builder.CreateExtractValue(argument, part));
    } else if (passing == Passing::ByAddress) {
      arguments.push_back(entry.CreateAlloca(argument->getType()));
      builder.CreateStore(argument, arguments.back());
    } else {
      arguments.push_back(recast(builder, argument, convention.direct(argument->getType())));
    }
  }
  llvm::CallInst* call = builder.CreateCall(convention.lowered(old.getFunctionType()),
                                            old.getCalledOperand(), arguments);
  for (const llvm::Use& argument : old.args())
    if (convention.argument(argument->getType()) == Passing::ByAddress)
      markByValue(*call, argument.getOperandNo(), argument->getType());
  passes::replaceAndErase(old, recast(builder, call, old.getType()));
}

void moveBody(llvm::Function& old, llvm::Function& fresh, const Convention& convention) {
  fresh.splice(fresh.begin(), &old);
  llvm::IRBuilder<> builder(&fresh.front().front());
  llvm::Argument* next = fresh.arg_begin();
  for (llvm::Argument& argument : old.args()) {
    Type* type = argument.getType();
    Value* value = next++;
    if (convention.argument(type) == Passing::AsTwoParts)
      value = join(builder, type, value, next++);
    else if (convention.argument(type) == Passing::ByAddress)
      value = builder.CreateLoad(type, value);
    argument.replaceAllUsesWith(recast(builder, value, type));
  }
  for (llvm::BasicBlock& block : fresh) {
    auto* exit = llvm::dyn_cast<llvm::ReturnInst>(block.getTerminator());
    if (!exit || !exit->getReturnValue()) continue;
    builder.SetInsertPoint(exit);
    exit->setOperand(0, recast(builder, exit->getReturnValue(), fresh.getReturnType()));
  }
}

void repairFunction(llvm::Function& old, const Convention& convention) {
  llvm::Function* fresh = llvm::Function::Create(convention.lowered(old.getFunctionType()),
                                                 old.getLinkage(), "", old.getParent());
  fresh->takeName(&old);
  fresh->addFnAttrs(llvm::AttrBuilder(old.getContext(), old.getAttributes().getFnAttrs()));
  fresh->copyMetadata(&old, 0);
  for (const llvm::Argument& argument : old.args())
    if (convention.argument(argument.getType()) == Passing::ByAddress)
      markByValue(*fresh, argument.getArgNo(), argument.getType());
  if (!old.empty()) moveBody(old, *fresh, convention);
  old.replaceAllUsesWith(fresh);
  old.eraseFromParent();
}

}  // namespace

void repairComplexCalls(llvm::Module& gpu, abi::Isa isa) {
  Convention convention(isa);
  auto changes = [&](llvm::FunctionType* type) { return convention.lowered(type) != type; };
  for (llvm::Function& function : llvm::make_early_inc_range(gpu)) {
    for (llvm::CallInst* call : passes::instructionsIn<llvm::CallInst>(function))
      if (!llvm::isa<llvm::IntrinsicInst>(call) && changes(call->getFunctionType()))
        repairCall(*call, convention);
    if (!function.isIntrinsic() && changes(function.getFunctionType()))
      repairFunction(function, convention);
  }
}

}  // namespace ferry::flang
