// Takes kernels that call common functions, and gives each its own copy of every function that it
// calls directly. Passes can then specialise those for it, and no kernel's code depends on
// another's. A function whose address is taken keeps one common copy for the calls through
// pointers.
#include "compiler/passes/gpu/regions/isolate_kernels.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/common/editing.h"
#include "compiler/passes/common/optimize.h"

namespace ferry::passes {
namespace {

using Copies = llvm::DenseMap<llvm::Value*, llvm::Function*>;

// C++ names some constructors and destructors twice.
void resolveFunctionAliases(llvm::Module& module) {
  for (llvm::GlobalAlias& alias : module.aliases())
    if (auto* function = llvm::dyn_cast_or_null<llvm::Function>(alias.getAliaseeObject()))
      alias.replaceAllUsesWith(function);
}

void redirectCalls(llvm::Function& function, const Copies& copies) {
  for (llvm::Instruction& instruction : llvm::instructions(function))
    for (llvm::Use& use : instruction.operands())
      if (llvm::Function* copy = copies.lookup(use.get()); copy && isCallEdge(use)) use.set(copy);
}

llvm::Function* localCopyOf(llvm::Function& function) {
  llvm::Function* copy = copyOf(function);
  copy->setLinkage(llvm::GlobalValue::InternalLinkage);
  return copy;
}

}  // namespace

void isolateKernels(llvm::Module& module, Context& context) {
  resolveFunctionAliases(module);
  runLlvmPasses(module, context, "globaldce");
  CallGraph graph(module);
  std::vector<FunctionSet> trees;
  for (llvm::Function* kernel : context.kernelFunctions(module))
    trees.push_back(graph.reachable({kernel}, {.pointers = false}));

  llvm::DenseMap<llvm::Function*, unsigned> users;
  for (llvm::Function* function : graph.reachable(graph.addressTaken(), {})) users[function]++;
  for (const FunctionSet& tree : trees)
    for (llvm::Function* function : tree) users[function]++;

  for (const FunctionSet& tree : trees) {
    Copies copies;
    for (llvm::Function* function : llvm::drop_begin(tree))
      if (users[function] > 1) copies[function] = localCopyOf(*function);
    for (llvm::Function* function : tree) {
      llvm::Function* copy = copies.lookup(function);
      redirectCalls(copy ? *copy : *function, copies);
    }
  }
  runLlvmPasses(module, context, "globaldce");
}

}  // namespace ferry::passes
