// PTX always, which the driver can compile for any later GPU, and a cubin where ptxas exists.
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsNVPTX.h>

#include "abi/ptx_name.h"
#include "compiler/codegen/emit.h"
#include "compiler/codegen/machine_code.h"
#include "compiler/codegen/ptxas.h"
#include "compiler/passes/common/call_graph.h"

namespace ferry::codegen {
namespace {

constexpr unsigned kSharedAddressSpace = 3;

// ptxas refuses to optimise code that describes its variables, so -g keeps the lines alone.
// Returns whether any are left.
bool keepOnlyLines(llvm::Module& module) {
  if (module.debug_compile_units().empty()) {
    llvm::StripDebugInfo(module);
    return false;
  }
  llvm::stripNonLineTableDebugInfo(module);
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  llvm::DICompileUnit* first = *finder.compile_units().begin();
  module.getNamedMetadata("llvm.dbg.cu")->clearOperands();
  llvm::DIBuilder builder(module);
  llvm::DICompileUnit* unit =
      builder.createCompileUnit(first->getSourceLanguage(), first->getFile(), "Ferry", true, "", 0,
                                "", llvm::DICompileUnit::DebugDirectivesOnly);
  for (llvm::DISubprogram* function : finder.subprograms())
    if (function->getUnit()) function->replaceUnit(unit);
  builder.finalize();
  return true;
}

// Flang's INT saturates. So does the hardware's conversion, but LLVM clamps the value first.
void useSaturatingConversions(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (!call || call->getIntrinsicID() != llvm::Intrinsic::fptosi_sat) continue;
    llvm::Value* real = call->getArgOperand(0);
    bool single = real->getType()->isFloatTy();
    if (!call->getType()->isIntegerTy(32) || (!single && !real->getType()->isDoubleTy())) continue;
    llvm::IRBuilder<> builder(call);
    llvm::Value* converted = builder.CreateIntrinsic(
        single ? llvm::Intrinsic::nvvm_f2i_rz : llvm::Intrinsic::nvvm_d2i_rz, real);
    call->replaceAllUsesWith(
        builder.CreateSelect(builder.CreateFCmpUNO(real, real), builder.getInt32(0), converted));
    call->eraseFromParent();
  }
}

bool hasUnboundedFrame(llvm::Function& function) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if ((call && call->isIndirectCall()) || (local && !local->isStaticAlloca())) return true;
  }
  return false;
}

uint64_t frameBytes(llvm::Function& function) {
  uint64_t bytes = 0;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      if (auto size = local->getAllocationSize(function.getDataLayout())) bytes += *size;
  return bytes;
}

bool isUsedIn(llvm::Value& value, const passes::FunctionSet& functions) {
  return llvm::any_of(value.users(), [&](llvm::User* user) {
    if (auto* instruction = llvm::dyn_cast<llvm::Instruction>(user))
      return functions.contains(instruction->getFunction());
    return llvm::isa<llvm::ConstantExpr>(user) && isUsedIn(*user, functions);
  });
}

// What the IR alone tells. ptxas, where there is one, then gives the exact figures.
void estimateResources(llvm::Function& kernel, const passes::CallGraph& graph,
                       abi::KernelInfo& info) {
  passes::FunctionSet functions = graph.reachable({&kernel}, {});
  for (llvm::Function* function : functions) {
    info.dynamic_stack |= hasUnboundedFrame(*function) || graph.isRecursive(*function);
    info.stack_bytes += frameBytes(*function);
  }
  for (llvm::GlobalVariable& variable : kernel.getParent()->globals())
    if (variable.getAddressSpace() == kSharedAddressSpace && isUsedIn(variable, functions))
      info.shared_bytes += kernel.getDataLayout().getTypeAllocSize(variable.getValueType());
}

}  // namespace

std::vector<Code> emitNvidia(llvm::Module& module, passes::Context& context) {
  passes::CallGraph graph(module);
  for (llvm::Function* kernel : context.kernelFunctions(module))
    estimateResources(*kernel, graph, context.info(*kernel));
  for (llvm::GlobalValue& symbol : module.global_values())
    if (symbol.hasName() && !symbol.getName().starts_with("llvm."))
      symbol.setName(abi::ptxName(symbol.getName()));
  for (llvm::Function& function : module) useSaturatingConversions(function);
  bool lines = keepOnlyLines(module);

  std::vector<Code> code = {{abi::PayloadKind::Ptx, compileToAssembly(module, context)}};
  if (std::optional<std::string> cubin = runPtxas(code.front().bytes, lines, context))
    code.push_back({abi::PayloadKind::Cubin, std::move(*cubin)});
  return code;
}

}  // namespace ferry::codegen
