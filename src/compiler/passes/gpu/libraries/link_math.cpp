// Takes canonical math, for most of which a GPU has no instruction, and gives calls of NVIDIA's
// libdevice or AMD's ocml. That library is linked only if any is needed. The simulator uses the
// host's libm, and needs neither.
#include "compiler/passes/gpu/libraries/link_math.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/gpu/libraries/canonicalize_math.h"
#include "compiler/passes/gpu/libraries/link_libraries.h"
#include "compiler/passes/gpu/libraries/math_functions.h"
#include "compiler/passes/gpu/tuning/short_arrays.h"

namespace ferry::passes {
namespace {

struct MathUse {
  llvm::Instruction* instruction;
  MathOverload overload;
};

// The code generators' own expansion of frem is inexact.
const MathFunction* libraryFunctionFor(llvm::Instruction& instruction) {
  if (instruction.getOpcode() == llvm::Instruction::FRem) return &mathFunctionNamed("fmod");
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee) return nullptr;
  if (std::optional<MathOverload> overload = asLibmFunction(*callee)) return overload->function;
  const MathFunction* function = mathFunctionFor(callee->getIntrinsicID());
  if (!function || function->native) return nullptr;
  bool multiplications = function->intrinsic == llvm::Intrinsic::powi &&
                         llvm::isa<llvm::ConstantInt>(call->getArgOperand(1)) &&
                         !call->getFunction()->hasOptSize();
  return multiplications ? nullptr : function;
}

// Half precision is computed in single; check_gpu_support.cpp refuses what is wider than double.
std::vector<MathUse> findUses(llvm::Module& module) {
  std::vector<MathUse> uses;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      const MathFunction* math = libraryFunctionFor(instruction);
      if (!math) continue;
      llvm::Type* real = instruction.getOperand(math->signature.drop_front().find('r'))->getType();
      unsigned bits = real->getScalarSizeInBits();
      if (bits <= 64) uses.push_back({&instruction, {math, bits < 64}});
    }
  }
  return uses;
}

llvm::Value* convert(llvm::IRBuilder<>& builder, llvm::Value* value, llvm::Type* type) {
  return type->isIntegerTy() ? builder.CreateSExtOrTrunc(value, type)
                             : builder.CreateFPCast(value, type);
}

llvm::Value* callForElement(llvm::IRBuilder<>& builder, llvm::FunctionCallee callee,
                            llvm::Instruction& instruction, unsigned element) {
  llvm::SmallVector<llvm::Value*> arguments;
  for (llvm::Type* type : callee.getFunctionType()->params()) {
    llvm::Value* operand = instruction.getOperand(arguments.size());
    if (operand->getType()->isVectorTy()) operand = builder.CreateExtractElement(operand, element);
    arguments.push_back(convert(builder, operand, type));
  }
  return convert(builder, builder.CreateCall(callee, arguments),
                 instruction.getType()->getScalarType());
}

void callLibrary(MathUse use, const std::string& name) {
  llvm::Instruction& instruction = *use.instruction;
  llvm::IRBuilder<> builder(&instruction);
  llvm::FunctionCallee callee =
      instruction.getModule()->getOrInsertFunction(name, use.overload.type(builder.getContext()));
  llvm::Value* result = llvm::PoisonValue::get(instruction.getType());
  if (auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(instruction.getType())) {
    for (unsigned i = 0; i < vector->getNumElements(); i++)
      result =
          builder.CreateInsertElement(result, callForElement(builder, callee, instruction, i), i);
  } else {
    result = callForElement(builder, callee, instruction, 0);
  }
  replaceAndErase(instruction, result);
}

// Empty when the library is absent.
std::filesystem::path findLibrary(const Options& options) {
  bool nvidia = options.arch.isa == abi::Isa::Nvptx;
  const std::filesystem::path& root = nvidia ? options.cuda_dir : options.rocm_bitcode_dir;
  if (root.empty()) return {};
  if (!nvidia) return root / "ocml.bc";
  for (const char* folder : {"nvvm/libdevice", "../nvidia-cuda-toolkit/libdevice"})
    if (std::filesystem::path path = root / folder / "libdevice.10.bc"; exists(path)) return path;
  return {};
}

void reportMissingLibrary(MathUse use, Context& context) {
  std::string_view remedy =
      context.arch().isa == abi::Isa::Nvptx
          ? "NVIDIA's libdevice, which was not found; install the package nvidia-cuda-toolkit "
            "(cuda-nvvm in NVIDIA's repository), or name a toolkit with --cuda-path"
          : "AMD's ocml, which was not found; install the package rocm-device-libs, or name a ROCm "
            "installation with --rocm-path";
  context.error(locationOf(*use.instruction),
                fmt::format("'{}' for {} comes from {}", use.overload.libmName(),
                            context.arch().name(), remedy));
}

// gfx90a is 9010: the last two characters are hexadecimal digits.
uint64_t isaVersion(llvm::StringRef processor) {
  llvm::StringRef digits = processor.drop_front(llvm::StringRef("gfx").size());
  uint64_t major = 0;
  digits.drop_back(2).getAsInteger(10, major);
  return major * 1000 + llvm::hexDigitValue(digits.take_back(2).front()) * 100 +
         llvm::hexDigitValue(digits.back());
}

// ocml reads its options from constants. Those not named here, all shortcuts, stay off.
void configureOcml(llvm::Module& module, const abi::Arch& arch) {
  for (llvm::GlobalVariable& option : module.globals()) {
    llvm::StringRef name = option.getName();
    if (!option.isDeclaration() || !name.consume_front("__oclc_")) continue;
    uint64_t value = name == "ISA_version" ? isaVersion(arch.processor)
                                           : name == "correctly_rounded_sqrt32" ||
                                                 (name == "wavefrontsize64" && arch.lanes() == 64);
    option.setInitializer(llvm::ConstantInt::get(option.getValueType(), value));
    option.setLinkage(llvm::GlobalValue::InternalLinkage);
    option.setConstant(true);
  }
}

}  // namespace

void linkMath(llvm::Module& module, Context& context) {
  canonicalizeMath(module, context);  // the device runtime has brought more
  // Calls are easy to fold, merge and hoist, and the code that replaces them is not.
  if (context.options().opt_level > 0)
    runLlvmPasses(module, context,
                  "always-inline,function(sroa,instcombine<no-verify-fixpoint>,early-cse,"
                  "loop-mssa(licm)),globaldce");
  std::vector<MathUse> uses = findUses(module);
  llvm::SmallSetVector<llvm::Function*, 8> users;
  for (MathUse use : uses) users.insert(use.instruction->getFunction());
  for (llvm::Function* function : users)
    if (!function->hasOptNone()) unrollLoopsOverShortArrays(*function);
  if (uses.empty() || context.arch().simulated) return;
  std::filesystem::path library = findLibrary(context.options());
  if (library.empty()) return reportMissingLibrary(uses.front(), context);
  bool nvidia = context.arch().isa == abi::Isa::Nvptx;
  for (MathUse use : uses)
    callLibrary(use, nvidia ? use.overload.libdeviceName() : use.overload.ocmlName());
  linkGpuLibrary(module, context, library);
  configureOcml(module, context.arch());
}

}  // namespace ferry::passes
