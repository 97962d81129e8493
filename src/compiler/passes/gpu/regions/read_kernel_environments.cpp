// Takes kernels that start with the front end's call, and notes in context.kernels() what that says
// of each: generic or SPMD, and its bounds on threads and teams. It drops what the front ends wrote
// only for LLVM's own runtime, which would cost every kernel shared memory.
#include "compiler/passes/gpu/regions/read_kernel_environments.h"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <algorithm>

#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

// These are kept alive for LLVM's own runtime, and would cost every kernel shared memory.
bool isForLlvmRuntime(const llvm::Constant* value) {
  llvm::StringRef name = value->getName();
  return name.ends_with("_exec_mode") || name.starts_with("__openmp_nvptx_");
}

// With -g, Clang's kernel only calls a function that has the region's real parameter types.
void inlineDebugBodies(llvm::Module& module) {
  for (openmp::TargetRegion start : openmp::TargetRegion::in(module)) {
    llvm::Function* body = start->getFunction();
    if (!body->hasLocalLinkage()) continue;
    llvm::InlineFunctionInfo info;
    llvm::InlineFunction(llvm::cast<llvm::CallBase>(*body->user_back()), info);
    body->eraseFromParent();
  }
}

}  // namespace

void readKernelEnvironments(llvm::Module& module, Context& context) {
  inlineDebugBodies(module);
  for (openmp::TargetRegion start : openmp::TargetRegion::in(module)) {
    abi::KernelInfo& kernel = context.info(*start->getFunction());
    kernel.mode = start.isGeneric() ? abi::KernelMode::Generic : abi::KernelMode::Spmd;
    kernel.max_threads = start.maxThreads();
    kernel.max_teams = start.maxTeams();
  }
  llvm::removeFromUsedLists(module, isForLlvmRuntime);
  for (openmp::Parallel parallel : openmp::Parallel::in(module)) parallel.dropWrapper();
}

}  // namespace ferry::passes
