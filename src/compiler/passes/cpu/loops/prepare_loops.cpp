// Takes regions whose loops are spread over outlined functions and stack variables. Inlines and
// tidies until each region shows its loops whole, and tags those, so that later passes can find
// them once the runtime calls are gone. It also frees the order of the floating-point operations
// that a reduction clause covers, and of no others.
#include "compiler/passes/cpu/loops/prepare_loops.h"

#include <llvm/IR/IntrinsicInst.h>

#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/cpu/loops/loop_tags.h"
#include "compiler/passes/cpu/loops/worksharing.h"

namespace ferry::passes::cpu {
namespace {

bool isMathFunction(llvm::StringRef name) {
  static constexpr llvm::StringLiteral kNames[] = {
      "sqrt",  "cbrt",  "hypot", "pow",   "exp",    "exp2",  "expm1", "log",  "log2",
      "log10", "log1p", "sin",   "cos",   "tan",    "asin",  "acos",  "atan", "atan2",
      "sinh",  "cosh",  "tanh",  "asinh", "acosh",  "atanh", "erf",   "erfc", "fma",
      "fmod",  "fdim",  "ldexp", "lrint", "lround", "exp10"};
  return llvm::is_contained(kNames, name) ||
         (name.consume_back("f") && llvm::is_contained(kNames, name));
}

// Setting errno would keep every loop with a square root off the vector unit.
void dropUnreadErrno(llvm::Module& module) {
  if (module.getFunction("__errno_location")) return;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() || !isMathFunction(function.getName())) continue;
    function.setDoesNotAccessMemory();
    function.setWillReturn();
    function.setDoesNotThrow();
  }
  for (const char* name : {"sqrt", "sqrtf"}) {
    for (llvm::CallInst* call : runtimeCalls(module, name)) {
      if (call->arg_size() != 1 || !call->getType()->isFloatingPointTy()) continue;
      replaceAndErase(*call, llvm::IRBuilder<>(call).CreateUnaryIntrinsic(
                                 llvm::Intrinsic::sqrt, call->getArgOperand(0), call));
    }
  }
}

bool accumulates(const llvm::Use& use) {
  const auto* step = llvm::cast<llvm::Instruction>(use.getUser());
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(step))
    return intrinsic->getIntrinsicID() == llvm::Intrinsic::fmuladd && use.getOperandNo() == 2;
  return step->getOpcode() == llvm::Instruction::FAdd ||
         step->getOpcode() == llvm::Instruction::FMul ||
         (step->getOpcode() == llvm::Instruction::FSub && use.getOperandNo() == 0);
}

// In `copy = copy + term`, only that addition: the term itself is computed as written.
void freeOrderOfUpdate(llvm::LoadInst& load) {
  llvm::SmallVector<llvm::Instruction*> steps;
  llvm::Instruction* value = &load;
  while (value->hasOneUse() && accumulates(*value->use_begin())) {
    value = llvm::cast<llvm::Instruction>(value->user_back());
    if (!steps.empty() && (value->getOpcode() == llvm::Instruction::FMul) !=
                              (steps[0]->getOpcode() == llvm::Instruction::FMul))
      return;
    steps.push_back(value);
  }
  auto* store = value->hasOneUse() ? llvm::dyn_cast<llvm::StoreInst>(value->user_back()) : nullptr;
  if (!store || store->getPointerOperand() != load.getPointerOperand()) return;
  for (llvm::Instruction* step : steps) step->setHasAllowReassoc(true);
}

// The parts of a complex number or a struct lie at constant offsets.
void freeOrderOfUpdates(llvm::Value& address) {
  for (llvm::User* user : address.users()) {
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(user)) freeOrderOfUpdate(*load);
    auto* part = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
    if (part && part->hasAllConstantIndices()) freeOrderOfUpdates(*part);
  }
}

void tagIterationLoops(llvm::Function& function) {
  std::vector<Worksharing> constructs = Worksharing::in(function);
  if (constructs.empty() || function.hasOptNone()) return;
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  for (const Worksharing& construct : constructs) {
    llvm::Loop* loop = construct.iterationLoop(loops);
    if (!loop) continue;
    llvm::addStringMetadataToLoop(loop, kIterationsTag, 1);
    // Clang calls some loops free of dependences though their iterations share a private array.
    loop->setLoopID(llvm::makePostTransformationMetadata(function.getContext(), loop->getLoopID(),
                                                         {"llvm.loop.parallel_accesses"}, {}));
  }
}

}  // namespace

void prepareLoops(llvm::Module& module, Context& context) {
  dropUnreadErrno(module);
  runLlvmPasses(module, context,
                "function(sroa),cgscc(inline,function(sroa,early-cse,simplifycfg,sroa,early-cse),"
                "function-attrs),globaldce");
  for (llvm::Function& function : module)
    if (!function.isDeclaration()) tagIterationLoops(function);
  for (llvm::CallInst* combine : runtimeCalls(module, kBeginCombine))
    for (llvm::Value* copy : llvm::drop_begin(combine->args()))
      if (llvm::isa<llvm::AllocaInst>(copy)) freeOrderOfUpdates(*copy);
}

}  // namespace ferry::passes::cpu
