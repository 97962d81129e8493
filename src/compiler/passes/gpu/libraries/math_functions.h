// The functions of <math.h> that a GPU takes from its vendor's library or has an instruction for,
// and that the simulator takes from the host's libm.
#pragma once

#include <llvm/IR/Function.h>
#include <llvm/IR/Intrinsics.h>

#include <optional>
#include <string>

namespace ferry::passes {

struct MathFunction {
  llvm::StringLiteral name;  // in double precision; single precision adds an f
  // The result, then the parameters: r for a real and i for an int.
  llvm::StringLiteral signature;
  llvm::Intrinsic::ID intrinsic = llvm::Intrinsic::not_intrinsic;
  // Both code generators expand the intrinsic, to the right result.
  bool native = false;
};

// A function in one precision.
struct MathOverload {
  const MathFunction* function;
  bool single;

  llvm::FunctionType* type(llvm::LLVMContext& llvm_context) const;
  std::string libmName() const;
  std::string libdeviceName() const;
  std::string ocmlName() const;
};

// These recognise a declaration by its name and type.
std::optional<MathOverload> asLibmFunction(const llvm::Function& declaration);
std::optional<MathOverload> asOcmlFunction(const llvm::Function& declaration);

const MathFunction& mathFunctionNamed(llvm::StringRef name);
// Null for an intrinsic of another kind.
const MathFunction* mathFunctionFor(llvm::Intrinsic::ID intrinsic);

}  // namespace ferry::passes
