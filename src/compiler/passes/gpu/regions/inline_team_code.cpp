// Takes generic kernels whose teams and distribute constructs Flang has made into functions, and
// folds those back into the kernel. Flang hands variables from one to the next through structures
// of stack addresses, which on AMD are 32 bits wide and could not follow a variable into shared
// memory.
#include "compiler/passes/gpu/regions/inline_team_code.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/openmp/loops.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

// for (i = team; i < trips; i += teams) body(i, captures), counted in 64 bits.
void expandDistribute(openmp::CallbackLoop loop) {
  llvm::IRBuilder<> builder(&loop.call());
  llvm::Type* wide = builder.getInt64Ty();
  auto query = [&](llvm::StringRef name) {
    return builder.CreateZExt(callRuntime(builder, name, builder.getInt32Ty()), wide);
  };
  llvm::Value* team = query("omp_get_team_num");
  llvm::Value* teams = query("omp_get_num_teams");
  llvm::Value* trips = builder.CreateZExt(loop.trips(), wide);

  llvm::BasicBlock* before = loop->getParent();
  llvm::BasicBlock* after = before->splitBasicBlock(&loop.call(), "distribute.done");
  auto* head =
      llvm::BasicBlock::Create(loop->getContext(), "distribute", loop->getFunction(), after);
  auto* step =
      llvm::BasicBlock::Create(loop->getContext(), "iteration", loop->getFunction(), after);
  before->getTerminator()->setSuccessor(0, head);
  builder.SetInsertPoint(head);
  llvm::PHINode* iteration = builder.CreatePHI(wide, 2);
  builder.CreateCondBr(builder.CreateICmpULT(iteration, trips), step, after);
  builder.SetInsertPoint(step);
  loop.callBody(builder, iteration);
  iteration->addIncoming(team, before);
  iteration->addIncoming(builder.CreateAdd(iteration, teams), step);
  builder.CreateBr(head);
  loop.erase();
}

llvm::CallInst* findOutlinedCall(llvm::Function& kernel) {
  for (llvm::CallInst* call : instructionsIn<llvm::CallInst>(kernel)) {
    llvm::Function* callee = call->getCalledFunction();
    if (callee && !callee->isDeclaration() && openmp::isOutlinedByFlang(*callee)) return call;
  }
  return nullptr;
}

}  // namespace

void inlineTeamCode(llvm::Module& module, Context& context) {
  llvm::for_each(openmp::CallbackLoop::in(module, Entry::TeamsLoop), expandDistribute);
  bool inlined = false;
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    if (context.info(*kernel).mode != abi::KernelMode::Generic) continue;
    while (llvm::CallInst* call = findOutlinedCall(*kernel)) {
      llvm::InlineFunctionInfo info;
      if (!llvm::InlineFunction(*call, info).isSuccess()) internalError("cannot inline team code");
      inlined = true;
    }
  }
  if (inlined) simplify(module, context);
}

}  // namespace ferry::passes
