#include "compiler/flang/llvm/teams_reductions.h"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/passes/common/runtime_calls.h"

namespace ferry::flang {
namespace {

std::vector<llvm::CallInst*> callsIn(llvm::Function& function, llvm::StringRef prefix) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (passes::externalCallee(instruction).starts_with(prefix))
      calls.push_back(llvm::cast<llvm::CallInst>(&instruction));
  return calls;
}

llvm::Function& regionOf(const llvm::CallInst& fork) {
  return *llvm::cast<llvm::Function>(fork.getArgOperand(2));
}

llvm::GlobalVariable* createLock(llvm::Module& host) {
  auto* type = llvm::ArrayType::get(llvm::Type::getInt64Ty(host.getContext()), 4);
  return new llvm::GlobalVariable(host, type, /*isConstant=*/false,
                                  llvm::GlobalValue::InternalLinkage,
                                  llvm::Constant::getNullValue(type), "ferry.teams_lock");
}

// Both start with the place and the thread's number, as the calls of the reduction do.
void callLock(llvm::Instruction& before, llvm::StringRef name, const llvm::CallInst& reduce,
              llvm::Value* lock) {
  llvm::IRBuilder<> builder(&before);
  passes::callRuntime(builder, name, builder.getVoidTy(),
                      {reduce.getArgOperand(0), reduce.getArgOperand(1), lock});
}

// A thread that gets 1 from the call merges its values, up to the call that ends the reduction.
// Flang's other way is atomic.
void lockMerge(llvm::CallInst& reduce) {
  auto* choice = llvm::cast<llvm::SwitchInst>(reduce.user_back());
  llvm::BasicBlock* merge =
      choice->findCaseValue(llvm::IRBuilder<>(choice).getInt32(1))->getCaseSuccessor();
  llvm::Value* lock = createLock(*reduce.getModule());
  callLock(*merge->getFirstInsertionPt(), "__kmpc_critical", reduce, lock);
  for (llvm::BasicBlock* block : llvm::depth_first(merge))
    for (llvm::Instruction& instruction : *block)
      if (passes::externalCallee(instruction).starts_with("__kmpc_end_reduce"))
        return callLock(instruction, "__kmpc_end_critical", reduce, lock);
}

}  // namespace

void repairTeamsReductions(llvm::Module& host) {
  for (llvm::CallInst* teams : passes::runtimeCalls(host, "__kmpc_fork_teams")) {
    // OpenMP allows no barrier directly in a teams region, so none of these is the user's. The
    // reduction has a wait of its own.
    for (llvm::CallInst* barrier : callsIn(regionOf(*teams), "__kmpc_barrier"))
      barrier->eraseFromParent();
    for (llvm::CallInst* parallel : callsIn(regionOf(*teams), "__kmpc_fork_call"))
      for (llvm::CallInst* reduce : callsIn(regionOf(*parallel), "__kmpc_reduce"))
        lockMerge(*reduce);
  }
}

}  // namespace ferry::flang
