#include "compiler/passes/common/call_graph.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/passes/openmp/entry_points.h"

namespace ferry::passes {

bool isCallEdge(const llvm::Use& use) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
  return call && (call->isCallee(&use) || openmp::isRuntimeCall(*call));
}

CallGraph::CallGraph(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    nodes_[&function];
    function.removeDeadConstantUsers();
    if (!llvm::all_of(function.uses(), isCallEdge)) address_taken_.insert(&function);
  }
  for (llvm::Function& function : module)
    for (llvm::Instruction& instruction : llvm::instructions(function))
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) addCall(function, *call);
}

void CallGraph::addCall(llvm::Function& caller, const llvm::CallBase& call) {
  if (!calleeOf(call) && !call.isInlineAsm()) indirect_callers_.insert(&caller);
  bool parallel = openmp::calls(call, Entry::GpuParallel);
  for (const llvm::Use& use : call.operands()) {
    auto* callee = llvm::dyn_cast<llvm::Function>(use.get());
    if (!callee || callee->isDeclaration() || !isCallEdge(use)) continue;
    if (parallel) {
      nodes_[&caller].parallel_regions.insert(callee);
    } else {
      nodes_[&caller].callees.insert(callee);
      nodes_[callee].callers.insert(&caller);
    }
  }
}

FunctionSet CallGraph::reachable(llvm::ArrayRef<llvm::Function*> roots, Follow follow) const {
  FunctionSet found(roots.begin(), roots.end());
  for (size_t i = 0; i < found.size(); i++) {
    llvm::Function* function = found[i];
    found.set_union(node(function).callees);
    if (follow.parallel_regions) found.set_union(node(function).parallel_regions);
    if (follow.pointers && indirect_callers_.contains(function)) found.set_union(address_taken_);
  }
  return found;
}

FunctionSet CallGraph::callers(llvm::ArrayRef<llvm::Function*> callees) const {
  FunctionSet found(callees.begin(), callees.end());
  for (size_t i = 0; i < found.size(); i++) {
    llvm::Function* function = found[i];
    found.set_union(node(function).callers);
    if (address_taken_.contains(function)) found.set_union(indirect_callers_);
  }
  return found;
}

bool CallGraph::isRecursive(llvm::Function& function) const {
  FunctionSet direct = node(&function).callers;
  if (address_taken_.contains(&function)) direct.set_union(indirect_callers_);
  return callers(direct.getArrayRef()).contains(&function);
}

}  // namespace ferry::passes
