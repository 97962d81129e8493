#include "compiler/passes/pipeline.h"

#include <llvm/IR/Verifier.h>
#include <llvm/Support/raw_ostream.h>

#include <chrono>

#include "compiler/passes/checker/instrument_device.h"
#include "compiler/passes/common/bare_kernels.h"
#include "compiler/passes/common/debug_references.h"
#include "compiler/passes/common/describe_kernels.h"
#include "compiler/passes/common/find_kernels.h"
#include "compiler/passes/common/indirect_variables.h"
#include "compiler/passes/common/internalize.h"
#include "compiler/passes/common/team_statics.h"
#include "compiler/passes/cpu/regions/team_memory.h"
#include "compiler/passes/fortran/type_descriptions.h"
#include "support/files.h"

namespace ferry::passes {
namespace {

Passes passesFor(const Options& options) {
  Passes passes = {
      {"find-kernels", findKernels},
      {"type-descriptions", findTypeDescriptions},
      {"internalize", internalize},
      // From here on, only what a kernel or a declare-target variable reaches is left.
      {"describe-kernels", describeKernels},
      {"bare-kernels", expandBareKernels},
      {"indirect-variables", useIndirectVariables},
  };
  auto append = [&](const Passes& more) { passes.insert(passes.end(), more.begin(), more.end()); };
  if (options.arch.isGpu()) passes.push_back({"debug-references", describeMappedAsReferences});
  passes.push_back(options.arch.isGpu() ? Pass{"team-statics", releaseTeamStatics}
                                        : Pass{"team-memory", cpu::placeTeamMemory});
  append(fortranPasses());
  if (options.sanitize) append({{"instrument", checker::instrumentDevice}});
  append(options.arch.isGpu() ? gpuPasses(options) : cpuPasses(options));
  return passes;
}

Passes finalPassesFor(const Options& options) {
  if (!options.arch.isGpu()) return cpuFinalPasses(options);
  Passes passes = gpuPartPasses(options);
  if (options.arch.simulated) llvm::append_range(passes, simPasses(options));
  return passes;
}

void verify(const llvm::Module& module, std::string_view after) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  if (llvm::verifyModule(module, &stream))
    internalError(fmt::format("invalid IR after the pass {}: {}", after, problems));
}

void dump(const llvm::Module& module, const Options& options, int index, std::string_view pass) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  std::filesystem::create_directories(options.dump_dir);
  writeFile(options.dump_dir / fmt::format("{}.{:02}.{}.ll", options.arch.name(), index, pass),
            text);
}

}  // namespace

Passes allPasses(const Options& options) {
  Passes passes = passesFor(options);
  llvm::append_range(passes, finalPassesFor(options));
  return passes;
}

void runPipeline(llvm::Module& module, Context& context) {
  const Options& options = context.options();
  if (!options.dump_dir.empty()) dump(module, options, 0, "input");
  runPasses(passesFor(options), module, context);
}

void finishPipeline(llvm::Module& module, Context& context) {
  runPasses(finalPassesFor(context.options()), module, context,
            static_cast<int>(passesFor(context.options()).size()));
}

void runPasses(const Passes& passes, llvm::Module& module, Context& context, int index) {
  const Options& options = context.options();
  for (const Pass& pass : passes) {
    auto start = std::chrono::steady_clock::now();
    pass.run(module, context);
    std::chrono::duration<double, std::milli> took = std::chrono::steady_clock::now() - start;
    context.throwErrors();
    if (options.time_passes)
      fmt::print(stderr, "{:9.2f} ms  {} {}\n", took.count(), options.arch.name(), pass.name);
    if (options.dump_dir.empty()) continue;
    dump(module, options, ++index, pass.name);
    verify(module, pass.name);
  }
  verify(module, passes.back().name);
}

}  // namespace ferry::passes
