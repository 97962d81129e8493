// Takes the finished module, and reports at their source lines what it uses and a GPU cannot
// supply: undefined symbols, a few constructs, and arithmetic that is wider than double precision.
// The IR stays as it is. The vendors' code generators would crash on these, or name no line.
#include "compiler/passes/gpu/libraries/check_gpu_support.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <string_view>

#include "compiler/passes/common/check_undefined.h"
#include "compiler/passes/gpu/ir_tools.h"
#include "compiler/passes/gpu/libraries/fold_wide_reals.h"
#include "compiler/passes/gpu/libraries/math_functions.h"
#include "compiler/passes/gpu/split_kernels.h"
#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes {
namespace {

void checkPrecision(llvm::Function& function, Context& context) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    // Merely copying such a number is no arithmetic.
    bool copies = llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction);
    if (!usesWideReal(instruction) || (copies && !instruction.getType()->isX86_FP80Ty())) continue;
    return context.error(
        locationOf(instruction),
        fmt::format("{} has no arithmetic wider than double precision (long double, __float128, "
                    "real(10), real(16)); use double precision in device code",
                    context.arch().name()));
  }
}

// The user wrote a directive, and would not know the name that it turned into.
void checkConstructs(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module)
    if (openmp::entryNamed(function.getName()) != Entry::None)
      for (llvm::CallInst* call : runtimeCalls(module, function.getName()))
        context.error(
            locationOf(*call),
            fmt::format("this OpenMP construct or one of its clauses does not run on {} (it "
                        "needs {}); move it out of the target region",
                        context.arch().name(), std::string_view(externalCallee(*call))));
}

}  // namespace

bool isMissingOnGpu(const llvm::GlobalValue& symbol, const Context& context) {
  if (!symbol.isDeclaration()) return false;
  const auto* function = llvm::dyn_cast<llvm::Function>(&symbol);
  if (!function)
    return symbol.getAddressSpace() != kSharedAddressSpace &&  // sized at launch
           !llvm::cast<llvm::GlobalVariable>(symbol).hasAttribute(kDefinedInFirstPart);
  if (function->isIntrinsic()) return false;
  // NVIDIA's code generator answers libdevice's questions itself.
  return context.arch().simulated ? !asLibmFunction(*function)
                                  : !function->getName().starts_with("__nvvm_reflect");
}

void checkGpuSupport(llvm::Module& module, Context& context) {
  for (llvm::Function& function : module) checkPrecision(function, context);
  checkConstructs(module, context);
  context.throwErrors();
  checkUndefined(module, context,
                 [&](const llvm::GlobalValue& symbol) { return !isMissingOnGpu(symbol, context); });
}

}  // namespace ferry::passes
