#include "compiler/codegen/gpu_parts.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/Linker/Linker.h>

#include "compiler/codegen/code_cache.h"
#include "compiler/codegen/diagnostics.h"
#include "compiler/passes/gpu/split_kernels.h"
#include "compiler/passes/pipeline.h"
#include "support/parallel.h"

namespace ferry::codegen {
namespace {

using passes::GpuPart;

// Ends the names of a part's local symbols, until the part's number takes its place.
constexpr std::string_view kPartMark = "_ferry_part_00000";

struct FinishedPart {
  std::vector<abi::KernelInfo> kernels;
  std::vector<Code> code;
};

std::unique_ptr<llvm::Module> parse(std::string_view bitcode, llvm::LLVMContext& llvm_context) {
  return llvm::cantFail(llvm::parseBitcodeFile({bitcode, "part"}, llvm_context));
}

// The simulator's own passes need the whole program, so its parts stay bitcode.
std::vector<Code> emitPart(llvm::Module& module, passes::Context& context) {
  if (context.arch().simulated) {
    std::string bitcode;
    llvm::raw_string_ostream stream(bitcode);
    llvm::WriteBitcodeToFile(module, stream);
    return {{abi::PayloadKind::SharedObject, bitcode}};
  }
  if (context.arch().isa == abi::Isa::Amdgcn) return emitAmdPart(module, context);
  for (llvm::GlobalValue& symbol : module.global_values())
    if (symbol.hasLocalLinkage()) symbol.setName(symbol.getName() + kPartMark);
  return emitNvidiaPart(module, context);
}

// Returns it as an image, which is what the cache keeps.
std::string buildPart(const GpuPart& part, const passes::Options& options) {
  passes::Context context(options);
  context.kernels() = part.kernels;
  llvm::LLVMContext llvm_context;
  collectDiagnostics(llvm_context, context);
  std::unique_ptr<llvm::Module> module = parse(part.bitcode, llvm_context);
  passes::runPasses(passes::gpuPartPasses(options), *module, context);
  passes::shareRuntimeVariables(*module);
  std::vector<Code> code = emitPart(*module, context);
  abi::Image image{.arch = options.arch, .kernels = context.kernels()};
  for (const Code& piece : code) image.payloads.push_back({piece.kind, piece.bytes});
  return abi::serializeImage(image);
}

void overwrite(std::string& code, std::string_view old, std::string_view text) {
  for (size_t at = code.find(old); at != std::string::npos; at = code.find(old, at + old.size()))
    code.replace(at, old.size(), text);
}

// A kernel's variants have its name and a suffix.
FinishedPart withRealNames(std::string_view bytes, const GpuPart& part, size_t index) {
  abi::Image image = abi::parseImage(bytes);
  FinishedPart finished = {image.kernels, {}};
  for (const abi::Payload& payload : image.payloads)
    finished.code.push_back({payload.kind, std::string(payload.bytes)});
  for (auto [known, original] : llvm::zip(part.kernels, part.originals)) {
    if (known.name == original.name) continue;
    for (abi::KernelInfo& kernel : finished.kernels) {
      if (!kernel.name.starts_with(known.name)) continue;
      kernel.name.replace(0, known.name.size(), original.name);
      kernel.file = original.file;
      kernel.line = original.line;
    }
    for (Code& piece : finished.code)
      if (!image.arch.simulated)
        overwrite(piece.bytes, known.name, passes::symbolOf(original, image.arch));
  }
  for (Code& piece : finished.code)
    if (!image.arch.simulated)
      overwrite(piece.bytes, kPartMark, fmt::format("_ferry_part_{:05}", index));
  return finished;
}

std::vector<Code> joinForSimulator(const std::vector<std::string>& images,
                                   const std::vector<FinishedPart>& parts,
                                   passes::Context& context) {
  llvm::LLVMContext llvm_context;
  collectDiagnostics(llvm_context, context);
  std::unique_ptr<llvm::Module> whole = parse(parts.front().code.front().bytes, llvm_context);
  llvm::Linker linker(*whole);
  for (auto [image, part] : llvm::drop_begin(llvm::zip(images, parts))) {
    std::unique_ptr<llvm::Module> module = parse(part.code.front().bytes, llvm_context);
    abi::Image unnamed = abi::parseImage(image);
    for (auto [known, kernel] : llvm::zip(unnamed.kernels, part.kernels))
      module->getFunction(known.name)->setName(kernel.name);
    if (linker.linkInModule(std::move(module))) internalError("a program's parts do not fit");
  }
  passes::runPasses(passes::simPasses(context.options()), *whole, context);
  return emitSim(*whole, context);
}

// In the order that the whole program would have had them in.
void collectKernels(const std::vector<FinishedPart>& parts, passes::Context& context) {
  llvm::StringMap<size_t> places;
  for (auto [place, kernel] : llvm::enumerate(context.kernels())) places[kernel.name] = place;
  for (const FinishedPart& part : parts) {
    for (const abi::KernelInfo& kernel : part.kernels) {
      if (auto place = places.find(kernel.name); place != places.end())
        context.kernels()[place->second] = kernel;
      else
        context.kernels().push_back(kernel);
    }
  }
}

}  // namespace

// Without optimisation there is little to save. Remarks, dumps and timings show the program whole.
std::optional<std::vector<Code>> emitGpuInParts(llvm::Module& module, passes::Context& context) {
  const passes::Options& options = context.options();
  if (options.opt_level == 0 || options.sanitize || options.remarks || options.missed_remarks ||
      options.time_passes || !options.dump_dir.empty())
    return std::nullopt;
  std::vector<GpuPart> parts = passes::splitKernels(module, context);
  if (parts.empty()) return std::nullopt;

  CodeCache cache(options);
  const CacheKey common(options);
  std::vector<std::string> images(parts.size());
  std::vector<FinishedPart> finished(parts.size());
  try {
    forEachInParallel(parts.size(), [&](size_t index) {
      const GpuPart& part = parts[index];
      std::string described = abi::serializeImage({.arch = options.arch, .kernels = part.kernels});
      std::string key = CacheKey(common).add(part.bitcode).add(described).text();
      std::optional<std::string> image = cache.find(key);
      if (!image) cache.store(key, image.emplace(buildPart(part, options)));
      finished[index] = withRealNames(images[index] = *image, part, index);
    });
    collectKernels(finished, context);
    if (options.arch.simulated) return joinForSimulator(images, finished, context);
    std::vector<std::vector<Code>> code;
    code.reserve(finished.size());
    for (FinishedPart& part : finished) code.push_back(std::move(part.code));
    return options.arch.isa == abi::Isa::Nvptx ? joinNvidiaParts(code, context)
                                               : joinAmdParts(code, context);
  } catch (const Error&) {
    throw PartFailed();
  }
}

}  // namespace ferry::codegen
