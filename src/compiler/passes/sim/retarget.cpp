// Takes a GPU module that uses no GPU intrinsic any more, and gives one for the host, which is
// where the simulator runs it.
//
// Address spaces stay as they are: the host takes each for the one flat memory.
#include "compiler/passes/sim/retarget.h"

#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Target/TargetMachine.h>

namespace ferry::passes::sim {
namespace {

// The others describe the GPU, or promise what calls to the simulator have made untrue.
llvm::AttributeList keepHarmless(llvm::AttributeList attributes, llvm::LLVMContext& llvm_context) {
  llvm::AttrBuilder kept(llvm_context);
  for (auto kind :
       {llvm::Attribute::NoInline, llvm::Attribute::OptimizeNone, llvm::Attribute::NoUnwind})
    if (attributes.hasFnAttr(kind)) kept.addAttribute(kind);
  return attributes.removeFnAttributes(llvm_context).addFnAttributes(llvm_context, kept);
}

// The front ends give a variable's address space as "constu N, swap, xderef", which no debugger
// for the host evaluates.
llvm::DIExpression* withoutAddressSpace(llvm::DIExpression* expression) {
  llvm::SmallVector<uint64_t> kept;
  for (const llvm::DIExpression::ExprOperand& operation : expression->expr_ops()) {
    constexpr size_t kConstantAndSwap = 3;
    if (operation.getOp() == llvm::dwarf::DW_OP_xderef && kept.size() >= kConstantAndSwap)
      kept.pop_back_n(kConstantAndSwap);
    else
      operation.appendToVector(kept);
  }
  return llvm::DIExpression::get(expression->getContext(), kept);
}

void retargetInstruction(llvm::Instruction& instruction) {
  for (llvm::DbgVariableRecord& record : llvm::filterDbgVars(instruction.getDbgRecordRange()))
    record.setExpression(withoutAddressSpace(record.getExpression()));
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (!call) return;
  if (call->getCallingConv() != llvm::CallingConv::PreserveMost)
    call->setCallingConv(llvm::CallingConv::C);
  call->setAttributes(keepHarmless(call->getAttributes(), call->getContext()));
  // The depth of the stack tells the simulator which lanes are inside a call.
  call->setTailCallKind(llvm::CallInst::TCK_None);
}

void retargetFunction(llvm::Function& function) {
  function.setCallingConv(llvm::CallingConv::C);
  function.setAttributes(keepHarmless(function.getAttributes(), function.getContext()));
  if (function.isDeclaration()) {
    function.setVisibility(llvm::GlobalValue::DefaultVisibility);
    function.setDSOLocal(false);
    return;
  }
  function.setUWTableKind(llvm::UWTableKind::Async);
  if (function.getParent()->getTargetTriple().isX86())
    function.addFnAttr("target-features", "+cx16");  // for atomics of 16 bytes
  for (llvm::Instruction& instruction : llvm::instructions(function))
    retargetInstruction(instruction);
}

void retargetVariable(llvm::GlobalVariable& variable) {
  llvm::SmallVector<llvm::DIGlobalVariableExpression*> descriptions;
  variable.getDebugInfo(descriptions);
  for (llvm::DIGlobalVariableExpression* description : descriptions)
    description->replaceOperandWith(1, withoutAddressSpace(description->getExpression()));
}

}  // namespace

void retarget(llvm::Module& module, Context& context) {
  context.retarget(abi::Arch{});
  module.setTargetTriple(context.machine().getTargetTriple());
  module.setDataLayout(context.machine().createDataLayout());
  for (llvm::Function& function : module)
    if (!function.isIntrinsic()) retargetFunction(function);
  for (llvm::GlobalVariable& variable : module.globals()) retargetVariable(variable);
}

}  // namespace ferry::passes::sim
