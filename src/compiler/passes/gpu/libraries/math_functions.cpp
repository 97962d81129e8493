#include "compiler/passes/gpu/libraries/math_functions.h"

#include <llvm/IR/DerivedTypes.h>

namespace ferry::passes {
namespace {

namespace id = llvm::Intrinsic;

constexpr MathFunction kFunctions[] = {
    {"ceil", "rr", id::ceil, true},
    {"copysign", "rrr", id::copysign, true},
    {"fabs", "rr", id::fabs, true},
    {"floor", "rr", id::floor, true},
    {"fma", "rrrr", id::fma, true},
    {"fmax", "rrr", id::maxnum, true},
    {"fmin", "rrr", id::minnum, true},
    {"nearbyint", "rr", id::nearbyint, true},
    {"rint", "rr", id::rint, true},
    {"round", "rr", id::round, true},
    {"roundeven", "rr", id::roundeven, true},
    {"sqrt", "rr", id::sqrt, true},
    {"trunc", "rr", id::trunc, true},

    {"acos", "rr", id::acos},
    {"asin", "rr", id::asin},
    {"atan", "rr", id::atan},
    {"atan2", "rrr", id::atan2},
    {"cos", "rr", id::cos},
    {"cosh", "rr", id::cosh},
    {"exp", "rr", id::exp},
    {"exp10", "rr", id::exp10},
    {"exp2", "rr", id::exp2},
    {"ldexp", "rri", id::ldexp},
    {"log", "rr", id::log},
    {"log10", "rr", id::log10},
    {"log2", "rr", id::log2},
    {"pow", "rrr", id::pow},
    {"powi", "rri", id::powi},
    {"scalbn", "rri", id::ldexp},
    {"sin", "rr", id::sin},
    {"sinh", "rr", id::sinh},
    {"tan", "rr", id::tan},
    {"tanh", "rr", id::tanh},

    {"acosh", "rr"},
    {"asinh", "rr"},
    {"atanh", "rr"},
    {"cbrt", "rr"},
    {"erf", "rr"},
    {"erfc", "rr"},
    {"expm1", "rr"},
    {"fdim", "rrr"},
    {"fmod", "rrr"},
    {"hypot", "rrr"},
    {"ilogb", "ir"},
    {"j0", "rr"},
    {"j1", "rr"},
    {"jn", "rir"},
    {"lgamma", "rr"},
    {"log1p", "rr"},
    {"logb", "rr"},
    {"nextafter", "rrr"},
    {"remainder", "rrr"},
    {"tgamma", "rr"},
    {"y0", "rr"},
    {"y1", "rr"},
    {"yn", "rir"},
};

std::optional<MathOverload> find(const llvm::Function& declaration,
                                 std::string (MathOverload::*name)() const) {
  if (!declaration.isDeclaration() || declaration.isIntrinsic()) return std::nullopt;
  for (const MathFunction& function : kFunctions) {
    if (!declaration.getName().contains(function.name.take_front(3))) continue;
    for (MathOverload overload : {MathOverload{&function, false}, MathOverload{&function, true}})
      if ((overload.*name)() == declaration.getName() &&
          overload.type(declaration.getContext()) == declaration.getFunctionType())
        return overload;
  }
  return std::nullopt;
}

}  // namespace

llvm::FunctionType* MathOverload::type(llvm::LLVMContext& llvm_context) const {
  llvm::Type* real =
      single ? llvm::Type::getFloatTy(llvm_context) : llvm::Type::getDoubleTy(llvm_context);
  llvm::SmallVector<llvm::Type*> types;
  for (char letter : function->signature)
    types.push_back(letter == 'r' ? real : llvm::Type::getInt32Ty(llvm_context));
  return llvm::FunctionType::get(types.front(), llvm::ArrayRef(types).drop_front(), false);
}

std::string MathOverload::libmName() const { return function->name.str() + (single ? "f" : ""); }

std::string MathOverload::libdeviceName() const { return "__nv_" + libmName(); }

std::string MathOverload::ocmlName() const {
  std::string stem = function->intrinsic == id::powi ? "pown" : function->name.str();
  return "__ocml_" + stem + (single ? "_f32" : "_f64");
}

std::optional<MathOverload> asLibmFunction(const llvm::Function& declaration) {
  return find(declaration, &MathOverload::libmName);
}

std::optional<MathOverload> asOcmlFunction(const llvm::Function& declaration) {
  return find(declaration, &MathOverload::ocmlName);
}

const MathFunction& mathFunctionNamed(llvm::StringRef name) {
  return *llvm::find_if(kFunctions, [&](const MathFunction& known) { return known.name == name; });
}

const MathFunction* mathFunctionFor(llvm::Intrinsic::ID intrinsic) {
  if (intrinsic == id::not_intrinsic) return nullptr;
  for (const MathFunction& function : kFunctions)
    if (function.intrinsic == intrinsic) return &function;
  return nullptr;
}

}  // namespace ferry::passes
