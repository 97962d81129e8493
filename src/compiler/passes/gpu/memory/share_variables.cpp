// Takes the stack variables that another thread may reach, and moves them to memory where it can:
// those that the main thread of a generic kernel shares with a parallel region, and those of
// copyprivate.
//
// A GPU thread cannot address another's stack. A variable is at risk when its address escapes and
// its function is on the stack while a parallel region starts, or while copyprivate copies.
//
// A team has one main thread, so outside recursion one slot of shared memory for each variable is
// enough. What is too large for that, or has a copy for each thread, goes to the heap.
#include "compiler/passes/gpu/memory/share_variables.h"

#include <llvm/IR/InstIterator.h>

#include <algorithm>
#include <optional>

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/gpu/memory/move_variable.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

// For one kernel. More would leave too few teams resident, and too little for the user's own.
constexpr uint64_t kSharedMemoryBudget = 16 << 10;

bool callLeaks(const llvm::CallBase& call, const llvm::Use& use,
               llvm::SetVector<const llvm::Value*>& aliases) {
  const llvm::Function* callee = calleeOf(call);
  if (!callee) return true;
  if (callee->isDeclaration()) {
    // The runtime passes it on to the function that it is given; libc may return it.
    if (call.getType()->isPointerTy()) aliases.insert(&call);
    return llvm::any_of(call.args(), llvm::IsaPred<llvm::Function>);
  }
  unsigned index = call.getArgOperandNo(&use);
  if (index >= callee->arg_size()) return true;
  if (!call.isByValArgument(index)) aliases.insert(callee->getArg(index));
  return false;
}

bool escapes(const llvm::Value& variable) {
  llvm::SetVector<const llvm::Value*> aliases;
  aliases.insert(&variable);
  for (size_t i = 0; i < aliases.size(); i++) {
    for (const llvm::Use& use : aliases[i]->uses()) {
      const llvm::User* user = use.getUser();
      if (llvm::isa<llvm::GetElementPtrInst, llvm::AddrSpaceCastInst, llvm::PHINode,
                    llvm::SelectInst>(user)) {
        aliases.insert(user);
      } else if (const auto* call = llvm::dyn_cast<llvm::CallBase>(user)) {
        if (callLeaks(*call, use, aliases)) return true;
      } else if (llvm::isa<llvm::StoreInst>(user)) {
        if (use.getOperandNo() != llvm::StoreInst::getPointerOperandIndex()) return true;
      } else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(user)) {
        if (use.getOperandNo() != 0) return true;
      } else if (!llvm::isa<llvm::LoadInst, llvm::ICmpInst>(user)) {
        return true;
      }
    }
  }
  return false;
}

// Some parameters are memory of the caller's stack by their very type or attribute.
void copyStackParameters(llvm::Function& function) {
  for (llvm::Argument& parameter : function.args()) {
    bool private_result =
        parameter.hasStructRetAttr() && parameter.getType()->getPointerAddressSpace() != 0;
    if ((parameter.hasByValAttr() || private_result) && escapes(parameter))
      copyParameterToVariable(parameter);
  }
}

std::vector<llvm::AllocaInst*> escapingVariables(llvm::Function& function) {
  copyStackParameters(function);
  std::vector<llvm::AllocaInst*> variables = instructionsIn<llvm::AllocaInst>(function);
  std::erase_if(variables, [](llvm::AllocaInst* variable) { return !escapes(*variable); });
  return variables;
}

FunctionSet callersOf(Entry entry, llvm::Module& module, const CallGraph& graph) {
  std::vector<llvm::Function*> direct;
  for (llvm::CallInst* call : openmp::callsOf(module, entry)) direct.push_back(call->getFunction());
  return graph.callers(direct);
}

// The functions that some thread other than a main thread may run.
FunctionSet runByManyThreads(llvm::Module& module, Context& context, const CallGraph& graph) {
  std::vector<llvm::Function*> roots;
  for (openmp::Parallel parallel : openmp::Parallel::in(module))
    roots.push_back(&parallel.region());
  for (llvm::Function* kernel : context.kernelFunctions(module))
    if (context.info(*kernel).mode != abi::KernelMode::Generic) roots.push_back(kernel);
  return graph.reachable(roots, {});
}

class VariableSharer {
 public:
  VariableSharer(llvm::Module& module, Context& context)
      : module_(module),
        graph_(module),
        forking_(callersOf(Entry::GpuParallel, module, graph_)),
        many_threads_(runByManyThreads(module, context, graph_)) {}

  void shareBroadcastVariables() {
    for (llvm::Function* function : callersOf(Entry::Copyprivate, module_, graph_))
      if (many_threads_.contains(function) && done_.insert(function))
        for (llvm::AllocaInst* variable : escapingVariables(*function)) moveToHeap(*variable);
  }

  void shareMainThreadVariables(llvm::Function& kernel) {
    std::vector<llvm::AllocaInst*> variables;
    for (llvm::Function* function : graph_.reachable({&kernel}, {.parallel_regions = false}))
      if (forking_.contains(function) && done_.insert(function))
        llvm::append_range(variables, escapingVariables(*function));
    std::ranges::sort(variables, {}, [&](auto* variable) { return bytesOf(*variable); });
    uint64_t room = kSharedMemoryBudget;
    for (llvm::AllocaInst* variable : variables) {
      llvm::Function* function = variable->getFunction();
      if (bytesOf(*variable) > room || graph_.isRecursive(*function)) {
        moveToHeap(*variable);
      } else {
        room -= bytesOf(*variable);
        moveToSharedMemory(*variable, many_threads_.contains(function));
      }
    }
  }

 private:
  uint64_t bytesOf(const llvm::AllocaInst& variable) const {
    std::optional<llvm::TypeSize> bytes = variable.getAllocationSize(module_.getDataLayout());
    return bytes ? bytes->getFixedValue() : UINT64_MAX;
  }

  llvm::Module& module_;
  CallGraph graph_;
  FunctionSet forking_;
  FunctionSet many_threads_;
  FunctionSet done_;
};

}  // namespace

void shareVariables(llvm::Module& module, Context& context) {
  VariableSharer sharer(module, context);
  sharer.shareBroadcastVariables();
  for (llvm::Function* kernel : context.kernelFunctions(module))
    if (context.info(*kernel).mode == abi::KernelMode::Generic)
      sharer.shareMainThreadVariables(*kernel);
}

}  // namespace ferry::passes
