// A GPU has no `long double`, but the input may use it for constants: <random>'s distributions take
// the logarithm of their engine's range in it. The output has the results, computed here as the
// host would compute them, at every optimisation level. check_gpu_support.cpp refuses what is left.
#include "compiler/passes/gpu/libraries/fold_wide_reals.h"

#include <dlfcn.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cstring>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/flatten.h"

namespace ferry::passes {
namespace {

#ifdef __aarch64__
using Quad = long double;
#else
using Quad = __float128;
#endif

bool isWide(const llvm::Value* value) {
  return value->getType()->isFPOrFPVectorTy() && value->getType()->getScalarSizeInBits() > 64;
}

// LLVM folds the rest. `logl` is also called `llvm.log.f80` or `llvm.log.f128`.
llvm::StringRef routineCalled(llvm::StringRef name) {
  if (name.consume_front("llvm."))
    name = name.split('.').first;
  else if (!name.consume_back("l"))
    return "";
  constexpr llvm::StringLiteral kRoutines[] = {"acos", "asin", "atan", "cbrt",  "cos",
                                               "exp",  "exp2", "log",  "log10", "log2",
                                               "sin",  "sqrt", "tan"};
  return llvm::is_contained(kRoutines, name) ? name : "";
}

// With the C library's routine for that format. Real has the number's bits first.
template <typename Real>
llvm::APFloat compute(const llvm::Twine& routine, const llvm::APFloat& operand) {
  llvm::APInt bits = operand.bitcastToAPInt();
  Real number = 0;
  std::memcpy(&number, bits.getRawData(), sizeof number);
  number = reinterpret_cast<Real (*)(Real)>(dlsym(RTLD_DEFAULT, routine.str().c_str()))(number);
  std::array<uint64_t, 2> words{};
  std::memcpy(words.data(), &number, bits.getBitWidth() / 8);
  return {operand.getSemantics(), llvm::APInt(bits.getBitWidth(), words)};
}

bool foldCall(llvm::CallInst& call) {
  llvm::StringRef routine = routineCalled(externalCallee(call));
  auto* operand =
      routine.empty() ? nullptr : llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(0));
  if (!operand || !isWide(operand) || call.getType() != operand->getType()) return false;
  llvm::APFloat result = operand->getType()->isFP128Ty()
                             ? compute<Quad>(routine + "f128", operand->getValue())
                             : compute<long double>(routine + "l", operand->getValue());
  replaceAndErase(call, llvm::ConstantFP::get(call.getContext(), result));
  return true;
}

// The constants come from small functions, such as an engine's max().
bool inlineSmallCall(llvm::CallInst& call) {
  constexpr unsigned kMostInstructions = 40;
  llvm::Function* callee = call.getCalledFunction();
  return callee && !callee->isDeclaration() && callee != call.getFunction() &&
         (usesWideReal(call) || callee->getInstructionCount() <= kMostInstructions) &&
         inlineCall(call);
}

void askToUnrollWideLoops(llvm::Function& function) {
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (llvm::Loop* loop = loops.getLoopFor(instruction.getParent());
        loop && usesWideReal(instruction))
      llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
}

bool computesWide(llvm::Function& function) {
  return llvm::any_of(llvm::instructions(function), [](const llvm::Instruction& instruction) {
    return usesWideReal(instruction) && !llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction);
  });
}

void fold(llvm::Function& function, Context& context) {
  constexpr int kMostRounds = 8;
  constexpr char kTidy[] = "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg";
  for (int round = 0; round < kMostRounds && computesWide(function); round++) {
    auto progress = llvm::count_if(instructionsIn<llvm::CallInst>(function), [](auto* call) {
      return foldCall(*call) || inlineSmallCall(*call);
    });
    runRequiredPasses(function, context, kTidy);
    if (progress == 0 && round > 0) break;
  }
  if (!computesWide(function)) return;
  askToUnrollWideLoops(function);
  runRequiredPasses(function, context,
                    std::string("loop(loop-rotate,indvars,loop-unroll-full),") + kTidy);
}

}  // namespace

bool usesWideReal(const llvm::Instruction& instruction) {
  return isWide(&instruction) || llvm::any_of(instruction.operand_values(), isWide);
}

void foldWideReals(llvm::Module& module, Context& context) {
  bool folded = false;
  for (llvm::Function& function : module) {
    if (!computesWide(function)) continue;
    fold(function, context);
    folded = true;
  }
  if (folded) runLlvmPasses(module, context, "globaldce");
}

}  // namespace ferry::passes
