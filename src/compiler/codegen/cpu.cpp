#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Bitcode/BitcodeReader.h>

#include <map>

#include "compiler/codegen/code_cache.h"
#include "compiler/codegen/diagnostics.h"
#include "compiler/codegen/emit.h"
#include "compiler/codegen/machine_code.h"
#include "compiler/passes/cpu/image/split_program.h"
#include "compiler/passes/cpu/image/system_libraries.h"
#include "compiler/passes/pipeline.h"
#include "support/files.h"
#include "support/parallel.h"

namespace ferry::codegen {
namespace {

using passes::cpu::Part;

std::string kernelName(const std::string& hash) { return "ferry.kernel." + hash; }

std::string compilePart(const Part& part, const std::string& hash, const passes::Options& options) {
  passes::Context context(options);
  llvm::LLVMContext llvm_context;
  collectDiagnostics(llvm_context, context);
  std::unique_ptr<llvm::Module> module =
      llvm::cantFail(llvm::parseBitcodeFile({part.bitcode, "part"}, llvm_context));
  if (part.kernel) module->getFunction(passes::cpu::kKernelOfPart)->setName(kernelName(hash));
  passes::runPasses(passes::cpuPartPasses(options), *module, context);
  return compileToObject(*module, context);
}

// Kernels with the same code share one part. Returns the parts by the hashes that name them.
llvm::MapVector<std::string, const Part*, std::map<std::string, unsigned>> nameParts(
    const std::vector<Part>& parts) {
  llvm::MapVector<std::string, const Part*, std::map<std::string, unsigned>> named;
  for (const Part& part : parts) {
    std::string hash =
        llvm::toHex(llvm::BLAKE3::hash<16>(llvm::arrayRefFromStringRef(part.bitcode)), true);
    auto [known, added] = named.try_emplace(hash, &part);
    if (!part.kernel) continue;
    if (added)
      part.kernel->setName(kernelName(hash));
    else
      part.kernel->replaceAllUsesWith(known->second->kernel);
  }
  return named;
}

// Returns the paths of their objects. Remarks come in order only from one thread.
std::vector<std::string> compileParts(const std::vector<Part>& parts,
                                      const passes::Options& options,
                                      const std::filesystem::path& folder) {
  auto named = nameParts(parts).takeVector();
  CodeCache cache(options);
  const CacheKey common(options);
  std::vector<std::string> paths(named.size());
  auto compile = [&](size_t index) {
    const auto& [hash, part] = named[index];
    std::string key = CacheKey(common).add(hash).text();
    std::optional<std::string> object = cache.find(key);
    if (!object) cache.store(key, object.emplace(compilePart(*part, hash, options)));
    writeFile(paths[index] = folder / (hash + ".o"), *object);
  };
  if (!options.remarks && !options.missed_remarks)
    forEachInParallel(named.size(), compile);
  else
    for (size_t index = 0; index < named.size(); index++) compile(index);
  return paths;
}

}  // namespace

// Without optimisation there is little to save. Dumps and timings show the program whole.
std::vector<Code> emitCpu(llvm::Module& module, passes::Context& context) {
  const passes::Options& options = context.options();
  TemporaryDirectory folder;
  std::vector<std::string> arguments;
  if (options.opt_level != 0 && !options.sanitize && !options.time_passes &&
      options.dump_dir.empty())
    arguments = compileParts(passes::cpu::splitProgram(module, context), options, folder.path());
  passes::finishPipeline(module, context);

  // The host has functions and variables of the same names, which must not take the image's place.
  arguments.insert(arguments.end(), {"-Bsymbolic", "--eh-frame-hdr", "--as-needed"});
  llvm::append_range(arguments, passes::cpu::callableLibraries(options));
  llvm::append_range(arguments, passes::cpu::helperArchives(options));
  return {{abi::PayloadKind::SharedObject,
           linkSharedObject(compileToObject(module, context), context, arguments)}};
}

}  // namespace ferry::codegen
