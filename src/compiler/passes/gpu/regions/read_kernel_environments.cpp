#include "compiler/passes/gpu/regions/read_kernel_environments.h"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include <algorithm>

#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

// The fields of the front ends' ConfigurationEnvironmentTy.
enum Field : unsigned { kExecutionMode = 2, kMaxThreads = 4, kMaxTeams = 6 };

// Flang sets this bit beside the SPMD bit when the kernel has sequential code.
constexpr int64_t kGenericBit = 1;

int64_t fieldOf(const llvm::GlobalVariable& environment, Field field) {
  const llvm::Constant* configuration = environment.getInitializer()->getAggregateElement(0U);
  return llvm::cast<llvm::ConstantInt>(configuration->getAggregateElement(field))->getSExtValue();
}

uint32_t boundOf(const llvm::GlobalVariable& environment, Field field) {
  return static_cast<uint32_t>(std::max<int64_t>(fieldOf(environment, field), 0));
}

// These are kept alive for LLVM's own runtime, and would cost every kernel shared memory.
bool isForLlvmRuntime(const llvm::Constant* value) {
  llvm::StringRef name = value->getName();
  return name.ends_with("_exec_mode") || name.starts_with("__openmp_nvptx_");
}

// With -g, Clang's kernel only calls a function that has the region's real parameter types.
void inlineDebugBodies(llvm::Module& module) {
  for (llvm::CallInst* start : runtimeCalls(module, "__kmpc_target_init")) {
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
  for (llvm::CallInst* start : runtimeCalls(module, "__kmpc_target_init")) {
    auto& environment =
        llvm::cast<llvm::GlobalVariable>(*start->getArgOperand(0)->stripPointerCasts());
    abi::KernelInfo& kernel = context.info(*start->getFunction());
    bool generic = (fieldOf(environment, kExecutionMode) & kGenericBit) != 0;
    kernel.mode = generic ? abi::KernelMode::Generic : abi::KernelMode::Spmd;
    kernel.max_threads = boundOf(environment, kMaxThreads);
    kernel.max_teams = boundOf(environment, kMaxTeams);
  }
  llvm::removeFromUsedLists(module, isForLlvmRuntime);
  // Ferry calls the body of a parallel region without the front end's wrapper.
  for (llvm::CallInst* call : runtimeCalls(module, kParallelCall))
    call->setArgOperand(kParallelWrapper, llvm::Constant::getNullValue(
                                              call->getArgOperand(kParallelWrapper)->getType()));
}

}  // namespace ferry::passes
