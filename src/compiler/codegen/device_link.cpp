#include "compiler/codegen/device_link.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Target/TargetMachine.h>

#include "compiler/codegen/code_cache.h"
#include "compiler/codegen/diagnostics.h"
#include "compiler/codegen/emit.h"
#include "compiler/passes/common/offload_info.h"
#include "compiler/passes/cpu/image/system_libraries.h"
#include "compiler/passes/pipeline.h"
#include "support/diagnostic_count.h"

namespace ferry::codegen {
namespace {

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

std::string buildImage(std::span<const DeviceInput> inputs, const passes::Options& options) {
  passes::Context context(options);
  llvm::LLVMContext llvm_context;
  collectDiagnostics(llvm_context, context);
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

std::string keyOf(std::span<const DeviceInput> inputs, const passes::Options& options) {
  CacheKey key(options);
  if (options.arch.simulated)
    for (const std::filesystem::path& library : passes::cpu::callableLibraries({}))
      key.addFile(library);
  if (!options.arch.isGpu())
    for (const std::filesystem::path& library : passes::cpu::callableLibraries(options))
      key.addFile(library);
  for (const DeviceInput& input : inputs) {
    key.add(input.bitcode).add(std::to_string(input.renames.size()));
    for (const auto& [name, renamed] : input.renames) key.add(name).add(renamed);
  }
  return key.text();
}

}  // namespace

// An image whose link has something to say is built each time, so that it says it each time.
std::string linkDeviceImage(std::span<const DeviceInput> inputs, const passes::Options& options) {
  CodeCache cache(options);
  std::string key = keyOf(inputs, options);
  if (std::optional<std::string> image = cache.find(key)) return *image;
  uint64_t diagnostics = diagnosticsPrinted();
  std::string image = buildImage(inputs, options);
  if (diagnosticsPrinted() == diagnostics) cache.store(key, image);
  return image;
}

}  // namespace ferry::codegen
