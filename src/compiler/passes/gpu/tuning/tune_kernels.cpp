// Takes optimised kernels, and gives the same with hardware atomics, 32-bit arithmetic, invariant
// descriptors and global pointers where those are safe. Each rests on something that LLVM does not
// know about a kernel; the files beside this one say what.
#include "compiler/passes/gpu/tuning/tune_kernels.h"

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/tuning/global_pointers.h"
#include "compiler/passes/gpu/tuning/hardware_atomics.h"
#include "compiler/passes/gpu/tuning/invariant_descriptors.h"
#include "compiler/passes/gpu/tuning/narrow_across_loops.h"
#include "compiler/passes/gpu/tuning/narrow_integers.h"
#include "compiler/passes/gpu/tuning/short_arrays.h"

namespace ferry::passes {

void tuneKernels(llvm::Module& module, Context& context) {
  FunctionSet changed;
  for (llvm::Function& function : module)
    if (useHardwareAtomics(function, context)) changed.insert(&function);
  if (context.options().opt_level == 0) return;

  // A function that was not inlined is often a rare path, which should not cost registers.
  for (llvm::Function* kernel : context.kernelFunctions(module))
    if (!kernel->hasOptNone() && pickFromShortArrays(*kernel))
      runLlvmPasses(*kernel, context, "adce,sroa,instcombine<no-verify-fixpoint>");
  CallGraph graph(module);
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    FunctionSet functions = graph.reachable({kernel}, {});
    for (llvm::Function* function : functions)
      if (narrowIntegers(*function)) changed.insert(function);
    if (markDescriptorsInvariant(*kernel, functions)) changed.insert(kernel);
    if (inferGlobalPointers(*kernel, functions)) changed.insert(kernel);
  }
  for (llvm::Function* function : changed)
    runLlvmPasses(*function, context,
                  "infer-address-spaces,early-cse<memssa>,simplifycfg,loop-mssa(licm),"
                  "instcombine<no-verify-fixpoint>");
  for (llvm::Function* kernel : context.kernelFunctions(module))
    if (context.arch().isa == abi::Isa::Nvptx) keepIndicesNarrowAcrossLoops(*kernel);
}

}  // namespace ferry::passes
