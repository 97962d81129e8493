// PTX always, which the driver can compile for any later GPU, and a cubin where ptxas exists.
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSet.h>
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

std::string compileToPtx(llvm::Module& module, passes::Context& context) {
  passes::CallGraph graph(module);
  for (llvm::Function* kernel : context.kernelFunctions(module))
    estimateResources(*kernel, graph, context.info(*kernel));
  for (llvm::GlobalValue& symbol : module.global_values())
    if (symbol.hasName() && !symbol.getName().starts_with("llvm."))
      symbol.setName(abi::ptxName(symbol.getName()));
  for (llvm::Function& function : module) useSaturatingConversions(function);
  return compileToAssembly(module, context);
}

// Appends what follows a part's header. The first part defines the program's variables, and those
// of the device runtime are declared on one line each, which may come only once.
void appendPtx(std::string& whole, llvm::StringRef part, llvm::StringSet<>& declared) {
  if (!whole.empty()) part = part.split(".address_size 64\n").second;
  for (llvm::StringRef line : llvm::split(part, '\n')) {
    llvm::StringRef name = line.take_front(line.find_first_of("[=;")).rtrim().rsplit(' ').second;
    bool is_common = line.starts_with(".weak .global") || line.starts_with(".extern .shared");
    if (line.starts_with(".extern .global") || (is_common && !declared.insert(name).second))
      continue;
    whole.append(line).push_back('\n');
  }
}

std::vector<Code> withCubin(std::string ptx, std::optional<std::string> cubin) {
  std::vector<Code> code = {{abi::PayloadKind::Ptx, std::move(ptx)}};
  if (cubin) code.push_back({abi::PayloadKind::Cubin, std::move(*cubin)});
  return code;
}

}  // namespace

std::vector<Code> emitNvidia(llvm::Module& module, passes::Context& context) {
  bool lines = keepOnlyLines(module);
  std::string ptx = compileToPtx(module, context);
  return withCubin(ptx, runPtxas(ptx, lines, context));
}

std::vector<Code> emitNvidiaPart(llvm::Module& module, passes::Context& context) {
  std::string ptx = compileToPtx(module, context);
  return withCubin(ptx, runPtxasOnPart(ptx, context));
}

std::vector<Code> joinNvidiaParts(const std::vector<std::vector<Code>>& parts,
                                  passes::Context& context) {
  std::string ptx;
  llvm::StringSet<> declared;
  std::vector<std::string_view> cubins;
  for (const std::vector<Code>& part : parts) {
    appendPtx(ptx, part.front().bytes, declared);
    // Only the first part's places in constant memory survive nvlink.
    bool has_constants = llvm::StringRef(part.front().bytes).contains(".const ");
    if (part.back().kind == abi::PayloadKind::Cubin && (&part == &parts.front() || !has_constants))
      cubins.push_back(part.back().bytes);
  }
  return withCubin(ptx, cubins.size() == parts.size() ? runNvlink(cubins, context)
                                                      : runPtxas(ptx, false, context));
}

}  // namespace ferry::codegen
