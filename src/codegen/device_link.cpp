#include "codegen/device_link.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Target/TargetMachine.h>

#include "codegen/emit.h"
#include "passes/common/offload_info.h"
#include "passes/pipeline.h"

namespace ferry::codegen {
namespace {

// LLVM reports through a callback, and cannot be unwound through.
void collectDiagnostic(const llvm::DiagnosticInfo* diagnostic, void* opaque) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  auto& context = *static_cast<passes::Context*>(opaque);
  SourceLocation where;
  std::string message;
  if (const auto* unsupported = llvm::dyn_cast<llvm::DiagnosticInfoUnsupported>(diagnostic)) {
    message = unsupported->getMessage().str();
    llvm::DiagnosticLocation place = unsupported->getLocation();
    if (place.isValid())
      where = {place.getRelativePath().str(), place.getLine(), place.getColumn()};
  } else {
    llvm::raw_string_ostream stream(message);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    diagnostic->print(printer);
  }
  context.error(where, fmt::format("cannot build for {}: {}", context.arch().name(), message));
}

void linkInputs(llvm::Module& module, std::span<const DeviceInput> inputs,
                passes::Context& context) {
  llvm::Linker linker(module);
  for (const DeviceInput& input : inputs) {
    auto parsed = llvm::parseBitcodeFile({input.bitcode, input.name}, module.getContext());
    if (!parsed)
      fail("the device code in '{}' is corrupt ({}); compile it again", input.name,
           llvm::toString(parsed.takeError()));
    passes::renameOffloaded(**parsed, input.renames);
    bool failed = linker.linkInModule(std::move(*parsed));
    context.throwErrors();
    if (failed) fail("cannot link the device code in '{}'", input.name);
  }
}

std::vector<Code> emit(llvm::Module& module, passes::Context& context) {
  if (context.arch().simulated) return emitSim(module, context);
  switch (context.arch().isa) {
    case abi::Isa::Nvptx: return emitNvidia(module, context);
    case abi::Isa::Amdgcn: return emitAmd(module, context);
    case abi::Isa::X86: break;
  }
  return emitCpu(module, context);
}

}  // namespace

std::string linkDeviceImage(std::span<const DeviceInput> inputs, const passes::Options& options) {
  passes::Context context(options);
  llvm::LLVMContext llvm_context;
  llvm_context.setDiagnosticHandlerCallBack(collectDiagnostic, &context);
  llvm::Module module("device", llvm_context);
  module.setTargetTriple(context.machine().getTargetTriple());
  module.setDataLayout(context.machine().createDataLayout());

  linkInputs(module, inputs, context);
  passes::runPipeline(module, context);
  std::vector<Code> code = emit(module, context);

  abi::Image image{.arch = options.arch, .kernels = context.kernels()};
  for (const Code& piece : code) image.payloads.push_back({piece.kind, piece.bytes});
  return abi::serializeImage(image);
}

}  // namespace ferry::codegen
