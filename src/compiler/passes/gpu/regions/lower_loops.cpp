// Takes the worksharing loops that no shape has absorbed, and fits them to the device runtime. A
// dynamic loop gets stack space for its state, since the runtime keeps none for a thread. A static
// loop's step saturates, so that it cannot overflow. Flang's ordered loops are marked, since it
// drops that clause.
#include "compiler/passes/gpu/regions/lower_loops.h"

#include "abi/execution.h"
#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/openmp/loops.h"

namespace ferry::passes {
namespace {

// Loops do not nest within one function, since the inner one needs a parallel region of its own.
void addDynamicLoopState(llvm::Module& module) {
  llvm::DenseMap<llvm::Function*, llvm::Value*> states;
  for (llvm::CallInst* call : openmp::callsOf(module, {Entry::DispatchInit, Entry::DispatchNext})) {
    llvm::Value*& state = states[call->getFunction()];
    if (!state)
      state = stackSpace(*call->getFunction(), abi::kDynamicLoopBytes, llvm::Align(8), "loop");
    call->setArgOperand(0, state);
  }
}

void saturate(llvm::BinaryOperator& addition, bool is_signed) {
  llvm::IRBuilder<> builder(&addition);
  replaceAndErase(addition, builder.CreateBinaryIntrinsic(
                                is_signed ? llvm::Intrinsic::sadd_sat : llvm::Intrinsic::uadd_sat,
                                addition.getOperand(0), addition.getOperand(1)));
}

// Clang steps past the last iteration before it tests for the end. The largest value of the index
// type is never an iteration, so a step that stops there ends the loop.
void saturateStrides(openmp::WorksharingLoop start) {
  llvm::SetVector<llvm::BinaryOperator*> additions;
  for (llvm::User* user : start.slot(kStride)->users()) {
    if (!llvm::isa<llvm::LoadInst>(user)) continue;
    for (llvm::User* step : user->users())
      if (auto* addition = llvm::dyn_cast<llvm::BinaryOperator>(step))
        if (addition->getOpcode() == llvm::Instruction::Add) additions.insert(addition);
  }
  for (llvm::BinaryOperator* addition : additions) saturate(*addition, start.isSigned());
}

// Flang drops the ordered clause, and leaves only the ordered construct in the loop's body.
void serializeOrderedCallbackLoops(llvm::Module& module) {
  std::vector<llvm::Function*> ordered;
  for (llvm::CallInst* call : openmp::callsOf(module, Entry::Ordered))
    ordered.push_back(call->getFunction());
  if (ordered.empty()) return;
  FunctionSet bodies = CallGraph(module).callers(ordered);
  for (openmp::CallbackLoop loop : openmp::CallbackLoop::in(module, Entry::ThreadsLoop)) {
    if (!bodies.contains(&loop.body())) continue;
    llvm::IRBuilder<> builder(&loop.call());
    callRuntime(builder, "__ferry_set_serial_loop", builder.getVoidTy(), builder.getTrue());
    builder.SetInsertPoint(loop->getNextNode());
    callRuntime(builder, "__ferry_set_serial_loop", builder.getVoidTy(), builder.getFalse());
  }
}

}  // namespace

void lowerLoops(llvm::Module& module, Context& /*context*/) {
  addDynamicLoopState(module);
  llvm::for_each(openmp::WorksharingLoop::in(module, {Entry::ThreadsInit, Entry::TeamsInit}),
                 saturateStrides);
  serializeOrderedCallbackLoops(module);
}

}  // namespace ferry::passes
