// A GPU has no `long double`, but the input may use it for constants: <random>'s distributions take
// the logarithm of their engine's range in it. The output has the results, computed here as the
// host would compute them, at every optimisation level. check_gpu_support.cpp refuses what is left.
#include "compiler/passes/gpu/libraries/fold_wide_reals.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <cmath>
#include <cstring>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/flatten.h"

namespace ferry::passes {
namespace {

constexpr unsigned kWideBits = 80;
static_assert(std::numeric_limits<long double>::digits == 64, "the host's type is x87's");

bool isWide(const llvm::Value* value) {
  return value->getType()->isFPOrFPVectorTy() && value->getType()->getScalarSizeInBits() > 64;
}

using Routine = long double (*)(long double);

// LLVM folds the rest, and `logl` is also called `llvm.log.f80`.
Routine routineCalled(llvm::StringRef name) {
  if (name.consume_front("llvm.") ? !name.consume_back(".f80") : !name.consume_back("l"))
    return nullptr;
  static const llvm::StringMap<Routine> routines = {
      {"acos", acosl}, {"asin", asinl}, {"atan", atanl}, {"cbrt", cbrtl},   {"cos", cosl},
      {"exp", expl},   {"exp2", exp2l}, {"log", logl},   {"log10", log10l}, {"log2", log2l},
      {"sin", sinl},   {"sqrt", sqrtl}, {"tan", tanl}};
  return routines.lookup(name);
}

bool foldCall(llvm::CallInst& call) {
  Routine routine = routineCalled(externalCallee(call));
  auto* operand = routine ? llvm::dyn_cast<llvm::ConstantFP>(call.getArgOperand(0)) : nullptr;
  if (!operand || !operand->getType()->isX86_FP80Ty() || call.getType() != operand->getType())
    return false;
  long double number = 0;
  std::memcpy(&number, operand->getValue().bitcastToAPInt().getRawData(), kWideBits / 8);
  number = routine(number);
  std::array<uint64_t, 2> words{};
  std::memcpy(words.data(), &number, kWideBits / 8);
  llvm::APFloat result(llvm::APFloat::x87DoubleExtended(), llvm::APInt(kWideBits, words));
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
