#include "compiler/passes/gpu/regions/inline_team_code.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

// for (i = team; i < trips; i += teams) body(i, captures), counted in 64 bits.
void expandDistribute(llvm::CallInst& loop) {
  enum Operand : unsigned { kBody = 1, kCaptures, kTrips };
  auto& body = llvm::cast<llvm::Function>(*loop.getArgOperand(kBody));
  llvm::IRBuilder<> builder(&loop);
  llvm::Type* wide = builder.getInt64Ty();
  auto query = [&](llvm::StringRef name) {
    return builder.CreateZExt(callRuntime(builder, name, builder.getInt32Ty()), wide);
  };
  llvm::Value* team = query("omp_get_team_num");
  llvm::Value* teams = query("omp_get_num_teams");
  llvm::Value* trips = builder.CreateZExt(loop.getArgOperand(kTrips), wide);

  llvm::BasicBlock* before = loop.getParent();
  llvm::BasicBlock* after = before->splitBasicBlock(&loop, "distribute.done");
  auto* head = llvm::BasicBlock::Create(loop.getContext(), "distribute", loop.getFunction(), after);
  auto* step = llvm::BasicBlock::Create(loop.getContext(), "iteration", loop.getFunction(), after);
  before->getTerminator()->setSuccessor(0, head);
  builder.SetInsertPoint(head);
  llvm::PHINode* iteration = builder.CreatePHI(wide, 2);
  builder.CreateCondBr(builder.CreateICmpULT(iteration, trips), step, after);
  builder.SetInsertPoint(step);
  builder.CreateCall(&body, {builder.CreateTrunc(iteration, body.getArg(0)->getType()),
                             loop.getArgOperand(kCaptures)});
  iteration->addIncoming(team, before);
  iteration->addIncoming(builder.CreateAdd(iteration, teams), step);
  builder.CreateBr(head);
  loop.eraseFromParent();
}

llvm::CallInst* findOutlinedCall(llvm::Function& kernel) {
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    llvm::Function* callee = call ? call->getCalledFunction() : nullptr;
    if (callee && !callee->isDeclaration() && callee->getName().contains("..omp_par")) return call;
  }
  return nullptr;
}

}  // namespace

void inlineTeamCode(llvm::Module& module, Context& context) {
  for (llvm::CallInst* loop : runtimeCallsStartingWith(module, "__kmpc_distribute_static_loop_"))
    expandDistribute(*loop);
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
