#include "compiler/passes/gpu/regions/lower_loops.h"

#include "abi/execution.h"
#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/common/runtime_calls.h"

namespace ferry::passes {
namespace {

// Loops do not nest within one function, since the inner one needs a parallel region of its own.
void addDynamicLoopState(llvm::Module& module) {
  llvm::DenseMap<llvm::Function*, llvm::Value*> states;
  for (llvm::StringRef prefix : {"__kmpc_dispatch_init_", "__kmpc_dispatch_next_"}) {
    for (llvm::CallInst* call : runtimeCallsStartingWith(module, prefix)) {
      llvm::Value*& state = states[call->getFunction()];
      if (!state)
        state = stackSpace(*call->getFunction(), abi::kDynamicLoopBytes, llvm::Align(8), "loop");
      call->setArgOperand(0, state);
    }
  }
}

void saturate(llvm::BinaryOperator& addition, bool is_signed) {
  llvm::IRBuilder<> builder(&addition);
  addition.replaceAllUsesWith(builder.CreateBinaryIntrinsic(
      is_signed ? llvm::Intrinsic::sadd_sat : llvm::Intrinsic::uadd_sat, addition.getOperand(0),
      addition.getOperand(1)));
  addition.eraseFromParent();
}

// Clang steps past the last iteration before it tests for the end. The largest value of the index
// type is never an iteration, so a step that stops there ends the loop.
void saturateStrides(llvm::CallInst& start) {
  constexpr unsigned kStrideOperand = 6;
  llvm::SetVector<llvm::BinaryOperator*> additions;
  for (llvm::User* user : start.getArgOperand(kStrideOperand)->users()) {
    if (!llvm::isa<llvm::LoadInst>(user)) continue;
    for (llvm::User* step : user->users())
      if (auto* addition = llvm::dyn_cast<llvm::BinaryOperator>(step))
        if (addition->getOpcode() == llvm::Instruction::Add) additions.insert(addition);
  }
  for (llvm::BinaryOperator* addition : additions)
    saturate(*addition, !externalCallee(start).ends_with("u"));
}

// Flang drops the ordered clause, and leaves only the ordered construct in the loop's body.
void serializeOrderedCallbackLoops(llvm::Module& module) {
  std::vector<llvm::Function*> ordered;
  for (llvm::CallInst* call : runtimeCalls(module, "__kmpc_ordered"))
    ordered.push_back(call->getFunction());
  if (ordered.empty()) return;
  FunctionSet bodies = CallGraph(module).callers(ordered);
  for (llvm::CallInst* loop : runtimeCallsStartingWith(module, "__kmpc_for_static_loop_")) {
    if (!bodies.contains(llvm::dyn_cast<llvm::Function>(loop->getArgOperand(1)))) continue;
    llvm::IRBuilder<> builder(loop);
    callRuntime(builder, "__ferry_set_serial_loop", builder.getVoidTy(), builder.getTrue());
    builder.SetInsertPoint(loop->getNextNode());
    callRuntime(builder, "__ferry_set_serial_loop", builder.getVoidTy(), builder.getFalse());
  }
}

}  // namespace

void lowerLoops(llvm::Module& module, Context& /*context*/) {
  addDynamicLoopState(module);
  for (llvm::StringRef prefix : {"__kmpc_for_static_init_", "__kmpc_distribute_static_init_"})
    for (llvm::CallInst* start : runtimeCallsStartingWith(module, prefix)) saturateStrides(*start);
  serializeOrderedCallbackLoops(module);
}

}  // namespace ferry::passes
