// Lets loops that call exp, sin, pow and their kin run on vector lanes. The vectorisers are offered
// a placeholder for each width, and the calls that they make of those are then cut into registers
// and handed to src/device/math or to the C library's libmvec, which Arm lacks.
//
// A vector form may differ from the scalar one in its last bit. So in a function that uses one, the
// scalar calls use it too, and an element's value does not depend on where in the loop it fell.
#include "compiler/passes/cpu/vectors/vector_math.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/IR/VFABIDemangler.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/common/link_bitcode.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/cpu/vectors/vector_variants.h"

namespace ferry::passes::cpu {
namespace {

constexpr llvm::StringLiteral kPlaceholder = "ferry.vector.", kOwnPrefix = "__ferry_vector_";
constexpr size_t kMostInlined = 32;

// A form is used only if it is as accurate as CUDA documents for a GPU.
enum class Form {
  None,
  Own,
  Libmvec,
  Doubled,  // for float: libmvec's form for double, rounded
};

struct MathFunction {
  llvm::StringLiteral name;
  Form of_double;
  Form of_float;
  unsigned arguments = 1;
};

using enum Form;
constexpr MathFunction kFunctions[] = {
    {"exp", Own, Own},
    {"exp2", Own, Libmvec},
    {"exp10", Own, Own},
    {"expm1", Own, Own},
    {"tanh", Own, Libmvec},
    {"log", Own, Own},
    {"log2", Own, Own},
    {"log10", Own, Own},
    {"log1p", Own, Own},
    {"sin", Own, Own},
    {"cos", Own, Own},
    {"tan", Own, Libmvec},
    {"pow", Libmvec, Libmvec, 2},
    {"hypot", Libmvec, Libmvec, 2},
    {"atan2", Libmvec, Doubled, 2},
    {"asin", Libmvec, Doubled},
    {"acos", Libmvec, Doubled},
    {"atan", Libmvec, Doubled},
    {"sinh", Libmvec, Libmvec},
    {"asinh", Libmvec, Libmvec},
    {"acosh", Libmvec, Libmvec},
    {"atanh", Libmvec, Libmvec},
    {"erf", Libmvec, Doubled},
    {"erfc", Libmvec, Libmvec},
    {"cosh", None, Doubled},
    {"cbrt", None, Doubled},
};

Form formFor(const MathFunction& function, const llvm::Type* type, const llvm::Module& module) {
  type = type->getScalarType();
  Form form = type->isDoubleTy()  ? function.of_double
              : type->isFloatTy() ? function.of_float
                                  : None;
  return form != Own && isForArm(module) ? None : form;
}

// Takes a call of the library, of an intrinsic or of a placeholder. Null if it has no vector form.
const MathFunction* mathFunctionOf(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  llvm::StringRef name = call ? externalCallee(*call) : "";
  if (name.empty() || !call->doesNotAccessMemory() || call->isStrictFP()) return nullptr;
  if (name.consume_front("llvm.") || name.consume_front(kPlaceholder))
    name = name.split('.').first;
  else if (call->getType()->isFloatTy() && !name.consume_back("f"))
    return nullptr;
  const auto* function = llvm::find_if(kFunctions, [&](auto& one) { return one.name == name; });
  auto fits = [&](const llvm::Use& argument) { return argument->getType() == call->getType(); };
  if (function == std::end(kFunctions) || call->arg_size() != function->arguments ||
      !llvm::all_of(call->args(), fits) ||
      formFor(*function, call->getType(), *call->getModule()) == None)
    return nullptr;
  return function;
}

llvm::Function* declare(llvm::Module& module, const std::string& name, llvm::Type* type,
                        unsigned arguments) {
  auto* function = llvm::cast<llvm::Function>(
      module
          .getOrInsertFunction(
              name,
              llvm::FunctionType::get(type, llvm::SmallVector<llvm::Type*>(arguments, type), false))
          .getCallee());
  function->setDoesNotAccessMemory();
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setSpeculatable();
  return function;
}

llvm::Function* placeholder(const llvm::Instruction& call, unsigned lanes) {
  const MathFunction& function = *mathFunctionOf(call);
  return declare(const_cast<llvm::Module&>(*call.getModule()),
                 fmt::format("{}{}.{}x{}", kPlaceholder.str(), function.name.str(), lanes,
                             call.getType()->getScalarSizeInBits()),
                 llvm::FixedVectorType::get(call.getType(), lanes), function.arguments);
}

// Either is rounded twice, which keeps it within the two units that a GPU's pow may be off by.
bool multiplyOutPower(llvm::CallInst& power) {
  using namespace llvm::PatternMatch;
  llvm::IRBuilder<> builder(&power);
  llvm::Value *base = power.getArgOperand(0), *result = nullptr;
  if (match(power.getArgOperand(1), m_SpecificFP(3))) {
    result = builder.CreateFMul(builder.CreateFMul(base, base), base);
  } else if (match(power.getArgOperand(1), m_SpecificFP(1.5))) {
    result = builder.CreateFMul(builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, base), base);
    llvm::Type* type = base->getType();
    result = builder.CreateSelect(
        builder.CreateFCmpOEQ(base, llvm::ConstantFP::getInfinity(type, /*Negative=*/true)),
        llvm::ConstantFP::getInfinity(type), result);
  } else {
    return false;
  }
  replaceAndErase(power, result);
  return true;
}

void offer(llvm::CallInst& call, const MathFunction& function) {
  if (function.name == "pow" && multiplyOutPower(call)) return;
  calleeOf(call)->setSpeculatable();
  llvm::SmallVector<std::string> variants;
  for (unsigned lanes : {2, 4, 8, 16})
    variants.push_back(fmt::format("_ZGV_LLVM_N{}{}_{}({})", lanes,
                                   std::string(function.arguments, 'v'), externalCallee(call).str(),
                                   placeholder(call, lanes)->getName().str()));
  llvm::VFABI::setVectorVariantNames(&call, variants);
}

using Values = llvm::SmallVector<llvm::Value*, 2>;

unsigned lanesOf(const llvm::Value* value) {
  return llvm::cast<llvm::FixedVectorType>(value->getType())->getNumElements();
}

// Spare lanes repeat the last, since an odd argument would send the library down a slow path.
llvm::Value* slice(llvm::IRBuilder<>& builder, llvm::Value* vector, unsigned first,
                   unsigned count) {
  llvm::SmallVector<int> lanes;
  for (unsigned lane = first; lane < first + count; lane++)
    lanes.push_back(static_cast<int>(std::min(lane, lanesOf(vector) - 1)));
  return builder.CreateShuffleVector(vector, lanes);
}

llvm::Value* emitVectorCall(llvm::IRBuilder<>& builder, const MathFunction& function,
                            Values arguments, bool inlined) {
  llvm::Type* type = arguments[0]->getType();
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  Form form = formFor(function, type, module);
  if (form == Doubled)
    for (llvm::Value*& argument : arguments)
      argument = builder.CreateFPExt(argument, type->getWithNewType(builder.getDoubleTy()));
  llvm::Type* element = arguments[0]->getType()->getScalarType();
  unsigned register_bits = isForArm(module) ? 128 : 256;
  unsigned width = register_bits / element->getScalarSizeInBits(), lanes = lanesOf(arguments[0]);
  if (form == Own && inlined && lanes > width && !isForArm(module)) width *= 2;
  std::string name = function.name.str() + (element->isFloatTy() ? "f" : "");
  name = form == Own
             ? fmt::format("{}{}_{}", kOwnPrefix.str(), name, width)
             : fmt::format("_ZGVdN{}{}_{}", width, std::string(function.arguments, 'v'), name);
  llvm::Function* callee =
      declare(module, name, llvm::FixedVectorType::get(element, width), function.arguments);
  llvm::SmallVector<llvm::Value*> results;
  for (unsigned first = 0; first < lanes; first += width) {
    Values parts;
    for (llvm::Value* argument : arguments) parts.push_back(slice(builder, argument, first, width));
    results.push_back(builder.CreateCall(callee, parts));
  }
  llvm::Value* all = results.size() == 1 ? results[0] : llvm::concatenateVectors(builder, results);
  return builder.CreateFPTrunc(slice(builder, all, 0, lanes), type);
}

void expand(llvm::CallInst& call, bool inlined) {
  llvm::IRBuilder<> builder(&call);
  bool scalar = !call.getType()->isVectorTy();
  Values arguments;
  // An idle lane may hold poison, and the code for all lanes branches on them.
  for (llvm::Value* argument : call.args())
    arguments.push_back(
        builder.CreateFreeze(scalar ? builder.CreateVectorSplat(1, argument) : argument));
  llvm::Value* result = emitVectorCall(builder, *mathFunctionOf(call), arguments, inlined);
  replaceAndErase(call, scalar ? builder.CreateExtractElement(result, uint64_t{0}) : result);
}

std::vector<llvm::CallInst*> mathCallsIn(llvm::Function& function) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (mathFunctionOf(instruction)) calls.push_back(llvm::cast<llvm::CallInst>(&instruction));
  return calls;
}

bool isOwn(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call && calleeOf(*call) && calleeOf(*call)->getName().starts_with(kOwnPrefix);
}

// Returns the calls to inline. A function with very many makes plain calls instead.
std::vector<llvm::WeakVH> expandIn(llvm::Function& function) {
  std::vector<llvm::CallInst*> calls = mathCallsIn(function);
  std::erase_if(calls, [](llvm::CallInst* call) { return !call->getType()->isVectorTy(); });
  bool inlined = calls.size() <= kMostInlined;
  llvm::SmallDenseSet<std::pair<const MathFunction*, llvm::Type*>> on_lanes;
  auto kind = [](const llvm::CallInst& call) {
    return std::pair(mathFunctionOf(call), call.getType()->getScalarType());
  };
  for (llvm::CallInst* call : calls) {
    on_lanes.insert(kind(*call));
    expand(*call, inlined);
  }
  std::vector<llvm::WeakVH> own;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (inlined && isOwn(instruction)) own.emplace_back(&instruction);
  for (llvm::CallInst* call : mathCallsIn(function)) {
    call->removeFnAttr(llvm::VFABI::MappingsAttrName);
    if (on_lanes.contains(kind(*call))) expand(*call, false);
  }
  return own;
}

// On x86 it is compiled for AVX-512 only so that its widest arguments stay vectors.
void linkOwnForms(llvm::Module& module, const Options& options) {
  if (llvm::none_of(module,
                    [](llvm::Function& one) { return one.getName().starts_with(kOwnPrefix); }))
    return;
  linkPortableBitcode(module, options.hostResource("math-cpu.bc"));
  if (isForArm(module)) return;
  for (llvm::Function& function : module)
    if (function.getName().starts_with(kOwnPrefix)) function.addFnAttr("target-cpu", "x86-64-v3");
}

}  // namespace

bool hasVectorMath(const llvm::Instruction& instruction) {
  return mathFunctionOf(instruction) && !instruction.getType()->isVectorTy();
}

void offerVectorMath(llvm::Module& module, Context& context) {
  if (!context.options().vectorize) return;
  for (llvm::Function& function : module)
    if (canRunVectorMath(function))
      for (llvm::CallInst* call : mathCallsIn(function))
        if (hasVectorMath(*call)) offer(*call, *mathFunctionOf(*call));
}

llvm::Function* offeredVectorMath(const llvm::Instruction& instruction, unsigned lanes) {
  return hasVectorMath(instruction) && canRunVectorMath(*instruction.getFunction())
             ? placeholder(instruction, lanes)
             : nullptr;
}

void expandVectorMath(llvm::Module& module, Context& context) {
  std::vector<std::pair<llvm::Function*, std::vector<llvm::WeakVH>>> users;
  for (llvm::Function& function : module) {
    if (!canRunVectorMath(function) || mathCallsIn(function).empty()) continue;
    runLlvmPasses(function, context, "adce");
    if (std::vector<llvm::WeakVH> own = expandIn(function); !own.empty())
      users.emplace_back(&function, std::move(own));
  }
  linkOwnForms(module, context.options());
  for (auto& [function, calls] : users) {
    runLlvmPasses(*function, context, "early-cse");
    for (llvm::Value* call : calls) {
      llvm::InlineFunctionInfo info;
      if (call) llvm::InlineFunction(*llvm::cast<llvm::CallInst>(call), info);
    }
    runLlvmPasses(*function, context, "early-cse");
  }
}

}  // namespace ferry::passes::cpu
