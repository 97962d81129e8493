#pragma once

#include <string_view>
#include <vector>

#include "passes/context.h"

namespace ferry::passes {

struct Pass {
  std::string_view name;
  void (*run)(llvm::Module&, Context&);
};

using Passes = std::vector<Pass>;

Passes fortranPasses();
Passes cpuPasses(const Options& options);
Passes gpuPasses(const Options& options);
Passes simPasses(const Options& options);

// Turns the linked, unoptimised IR of the front ends into a module ready for code generation.
void runPipeline(llvm::Module& module, Context& context);

}  // namespace ferry::passes
