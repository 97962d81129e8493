#include "compiler/codegen/device_link.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Linker/Linker.h>
#include <llvm/Target/TargetMachine.h>

#include <nlohmann/json.hpp>

#include "abi/kernel_name.h"
#include "compiler/codegen/callable_functions.h"
#include "compiler/codegen/code_cache.h"
#include "compiler/codegen/diagnostics.h"
#include "compiler/codegen/emit.h"
#include "compiler/codegen/gpu_parts.h"
#include "compiler/codegen/library_code.h"
#include "compiler/codegen/shared_variables.h"
#include "compiler/passes/common/indirect_variables.h"
#include "compiler/passes/common/offload_info.h"
#include "compiler/passes/cpu/image/system_libraries.h"
#include "compiler/passes/fortran/undeclared_variables.h"
#include "compiler/passes/pipeline.h"
#include "support/diagnostic_count.h"

namespace ferry::codegen {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SharedVariable, name, lender, is_tentative)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LinkedImage, image, lenders, variables, lent_code, fingerprint)

namespace {

void linkInputs(llvm::Module& module, const DeviceProgram& program, passes::Context& context) {
  llvm::Linker linker(module);
  for (auto [index, input] : llvm::enumerate(program.inputs)) {
    auto parsed = llvm::parseBitcodeFile({input.bitcode, input.name}, module.getContext());
    if (!parsed)
      fail("the device code in '{}' is corrupt ({}); compile it again", input.name,
           llvm::toString(parsed.takeError()));
    passes::renameOffloaded(**parsed, input.renames);
    if (program.output == Output::Library) nameLocalVariables(**parsed, index);
    bool failed = linker.linkInModule(std::move(*parsed));
    context.throwErrors();
    if (failed) fail("cannot link the device code in '{}'", input.name);
  }
}

// Earlier than the pipeline would, so that it is these pointers that are shared.
void exposeIndirectVariables(llvm::Module& module, passes::Context& context) {
  passes::useIndirectVariables(module, context);
  for (llvm::GlobalVariable& variable : llvm::make_early_inc_range(module.globals())) {
    if (variable.getName().ends_with(passes::kOnHostSuffix) && variable.use_empty())
      variable.eraseFromParent();
    else if (variable.getName().ends_with(abi::kPointerSuffix) && variable.hasInitializer())
      exportVariable(variable);
  }
}

LinkedImage shareWithLibraries(llvm::Module& module, const DeviceProgram& program,
                               passes::Context& context) {
  if (program.output == Output::Program && program.lenders.empty()) return {};
  passes::markUndeclaredVariables(module);
  // Another library or a plug-in may define these too.
  llvm::StringSet<> open;
  for (const llvm::GlobalVariable& variable : module.globals())
    if (program.output == Output::Library
            ? !variable.hasLocalLinkage()
            : program.output == Output::ExportingProgram &&
                  (variable.hasLinkOnceODRLinkage() || variable.hasWeakODRLinkage()))
      open.insert(variable.getName());
  for (const DeviceInput& input : program.inputs)
    for (const auto& [local, renamed] : input.renames) open.erase(renamed);

  LinkedImage linked;
  if (program.output == Output::Library) {
    exposeIndirectVariables(module, context);
    lendCode(module, context.arch(), linked);
  }
  llvm::StringSet<> defined_twice = borrowCode(module, program.lenders, context, linked);
  exposeIndirectVariables(module, context);
  if (context.arch().isGpu()) numberCallable(module);
  linked.variables = pointToSharedVariables(module, [&](const llvm::GlobalVariable& variable) {
    return open.contains(variable.getName()) || defined_twice.contains(variable.getName());
  });
  return linked;
}

std::vector<Code> emit(llvm::Module& module, passes::Context& context, bool may_split) {
  if (!context.arch().isGpu()) return emitCpu(module, context);
  if (auto code = may_split ? emitGpuInParts(module, context) : std::nullopt) return *code;
  passes::finishPipeline(module, context);
  if (context.arch().simulated) return emitSim(module, context);
  return context.arch().isa == abi::Isa::Nvptx ? emitNvidia(module, context)
                                               : emitAmd(module, context);
}

LinkedImage buildImage(const DeviceProgram& program, const passes::Options& options,
                       bool may_split) {
  passes::Context context(options);
  llvm::LLVMContext llvm_context;
  collectDiagnostics(llvm_context, context);
  llvm::Module module("device", llvm_context);
  module.setTargetTriple(context.machine().getTargetTriple());
  module.setDataLayout(context.machine().createDataLayout());

  linkInputs(module, program, context);
  LinkedImage linked = shareWithLibraries(module, program, context);
  passes::runPipeline(module, context);
  std::vector<Code> code = emit(module, context, may_split);

  abi::Image image{.arch = options.arch, .kernels = context.kernels()};
  for (const Code& piece : code) image.payloads.push_back({piece.kind, piece.bytes});
  linked.image = abi::serializeImage(image);
  return linked;
}

std::string keyOf(const DeviceProgram& program, const passes::Options& options) {
  CacheKey key(options);
  if (options.arch.simulated)
    for (const std::filesystem::path& library : passes::cpu::systemLibraries(options))
      key.addFile(library);
  if (!options.arch.isGpu())
    for (const std::filesystem::path& library : passes::cpu::callableLibraries(options))
      key.addFile(library);
  key.add(std::to_string(static_cast<int>(program.output)));
  for (const Lender& lender : program.lenders) key.add(lender.bitcode);
  // Their symbols decide which lender a name is taken from.
  if (!program.lenders.empty())
    for (const std::filesystem::path& library : options.shared_libraries) key.addFile(library);
  for (const DeviceInput& input : program.inputs) {
    key.add(input.bitcode).add(std::to_string(input.renames.size()));
    for (const auto& [name, renamed] : input.renames) key.add(name).add(renamed);
  }
  return key.text();
}

}  // namespace

// An image whose link has something to say is built each time, so that it says it each time.
LinkedImage linkDeviceImage(const DeviceProgram& program, const passes::Options& options) {
  CodeCache cache(options);
  std::string key = keyOf(program, options);
  if (std::optional<std::string> entry = cache.find(key))
    return nlohmann::json::from_msgpack(*entry).get<LinkedImage>();
  uint64_t diagnostics = diagnosticsPrinted();
  LinkedImage linked;
  try {
    linked = buildImage(program, options, /*may_split=*/true);
  } catch (const PartFailed&) {
    linked = buildImage(program, options, /*may_split=*/false);
  }
  std::string entry;
  nlohmann::json::to_msgpack(linked, entry);
  if (diagnosticsPrinted() == diagnostics) cache.store(key, entry);
  return linked;
}

}  // namespace ferry::codegen
