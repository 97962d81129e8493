// Which functions can run beneath which, before the device runtime is linked. A function that is
// handed to the runtime, such as the body of a loop or a task, counts as called there.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace ferry::passes {

using FunctionSet = llvm::SetVector<llvm::Function*>;

// Whether this use of a function calls it, or hands it to the runtime to call.
bool isCallEdge(const llvm::Use& use);

// Of the module as it was when the graph was made. Only definitions appear in it.
class CallGraph {
 public:
  // What a search follows besides plain calls.
  struct Follow {
    bool parallel_regions = true;
    bool pointers = true;  // an indirect call may reach any function whose address is taken
  };

  explicit CallGraph(llvm::Module& module);

  // The roots are included.
  FunctionSet reachable(llvm::ArrayRef<llvm::Function*> roots, Follow follow) const;
  // The functions that are on a thread's stack while one of `callees` runs, those included.
  FunctionSet callers(llvm::ArrayRef<llvm::Function*> callees) const;
  bool isRecursive(llvm::Function& function) const;

  llvm::ArrayRef<llvm::Function*> addressTaken() const { return address_taken_.getArrayRef(); }

 private:
  struct Node {
    FunctionSet callees;
    FunctionSet callers;
    FunctionSet parallel_regions;
  };

  void addCall(llvm::Function& caller, const llvm::CallBase& call);
  const Node& node(llvm::Function* function) const { return nodes_.find(function)->second; }

  llvm::DenseMap<llvm::Function*, Node> nodes_;
  FunctionSet address_taken_;
  FunctionSet indirect_callers_;
};

}  // namespace ferry::passes
