// Takes calls of math functions, which each front end and vendor spells in its own way. Gives an
// LLVM intrinsic where there is one, and otherwise a call by the libm name that is known to touch
// no memory. LLVM can then fold and hoist them, and later passes need to know only one name.
#include "compiler/passes/gpu/libraries/canonicalize_math.h"

#include <llvm/IR/IntrinsicInst.h>

#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/gpu/libraries/math_functions.h"

namespace ferry::passes {
namespace {

namespace id = llvm::Intrinsic;

llvm::Function* canonicalDeclaration(llvm::Module& module, MathOverload overload) {
  llvm::FunctionType* type = overload.type(module.getContext());
  if (overload.function->intrinsic != id::not_intrinsic)
    return id::getOrInsertDeclaration(&module, overload.function->intrinsic, type->getReturnType(),
                                      type->params());
  auto* function =
      llvm::cast<llvm::Function>(module.getOrInsertFunction(overload.libmName(), type).getCallee());
  if (!function->isDeclaration()) return function;
  function->setAttributes({});
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  return function;
}

// Neither an intrinsic nor a function that the loader supplies can be called through a pointer.
llvm::Function* createWrapper(llvm::Function& function, llvm::Function& sibling) {
  llvm::Function* wrapper =
      createHelper(sibling, function.getFunctionType(), "__ferry_call_" + function.getName());
  llvm::IRBuilder<> builder(&wrapper->getEntryBlock());
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(wrapper->args()));
  builder.CreateRet(builder.CreateCall(&function, arguments));
  return wrapper;
}

void canonicalize(llvm::Function& declaration, MathOverload overload, Context& context) {
  llvm::Module& module = *declaration.getParent();
  auto is_not_call = [&](const llvm::Use& use) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(use.getUser());
    return !call || !call->isCallee(&use) || call->getCalledFunction() != &declaration;
  };
  if (llvm::any_of(declaration.uses(), is_not_call)) {
    std::vector<llvm::Function*> kernels = context.kernelFunctions(module);
    declaration.replaceUsesWithIf(
        createWrapper(declaration, kernels.empty() ? declaration : *kernels.front()), is_not_call);
  }
  llvm::Function* canonical = canonicalDeclaration(module, overload);
  for (llvm::CallInst* call : runtimeCalls(module, declaration.getName())) {
    call->setCalledFunction(canonical);
    call->setAttributes({});
  }
}

llvm::Value* pairOf(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* first,
                    llvm::Value* second) {
  return builder.CreateInsertValue(
      builder.CreateInsertValue(llvm::PoisonValue::get(type), first, 0), second, 1);
}

llvm::Value* expandModf(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* x) {
  llvm::Value* whole = builder.CreateUnaryIntrinsic(id::trunc, x);
  llvm::Value* fraction =
      builder.CreateSelect(builder.CreateFCmpOEQ(x, whole), llvm::ConstantFP::getZero(x->getType()),
                           builder.CreateFSub(x, whole));
  return pairOf(builder, type, builder.CreateCopySign(fraction, x), whole);
}

// For the intrinsics that have no counterpart in the vendors' libraries; otherwise null.
llvm::Value* expand(llvm::IntrinsicInst& call) {
  llvm::IRBuilder<> builder(&call);
  auto apply = [&](id::ID function) {
    return builder.CreateUnaryIntrinsic(function, call.getArgOperand(0));
  };
  switch (call.getIntrinsicID()) {
    case id::lround:
    case id::llround: return builder.CreateFPToSI(apply(id::round), call.getType());
    case id::lrint:
    case id::llrint: return builder.CreateFPToSI(apply(id::rint), call.getType());
    case id::sincos: {
      llvm::Value* sine = apply(id::sin);
      return pairOf(builder, call.getType(), sine, apply(id::cos));
    }
    case id::modf: return expandModf(builder, call.getType(), call.getArgOperand(0));
    default: return nullptr;
  }
}

void expandCalls(llvm::Function& intrinsic) {
  for (llvm::User* user : llvm::make_early_inc_range(intrinsic.users())) {
    auto* call = llvm::cast<llvm::IntrinsicInst>(user);
    llvm::Value* expansion = expand(*call);
    if (!expansion) return;
    replaceAndErase(*call, expansion);
  }
}

}  // namespace

void canonicalizeMath(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module) {
    std::optional<MathOverload> overload = asLibmFunction(function);
    if (!overload) overload = asOcmlFunction(function);
    if (overload) canonicalize(function, *overload, context);
    if (function.isIntrinsic()) expandCalls(function);
  }
}

}  // namespace ferry::passes
