#pragma once

#include <string_view>
#include <vector>

#include "compiler/passes/context.h"

namespace ferry::passes {

struct Pass {
  std::string_view name;
  void (*run)(llvm::Module&, Context&);
};

using Passes = std::vector<Pass>;

Passes fortranPasses();
Passes cpuPasses(const Options& options);
// A program for cpu may then be split (see cpu/image/split_program.h). These are the passes for
// each of its parts, and those for what is left of it, or for all of one that stays whole.
Passes cpuPartPasses(const Options& options);
Passes cpuFinalPasses(const Options& options);
Passes gpuPasses(const Options& options);
// Likewise for a GPU (see gpu/split_kernels.h): for each part, or for all of a program.
Passes gpuPartPasses(const Options& options);
Passes simPasses(const Options& options);

// Every step of a link with these options, in order.
Passes allPasses(const Options& options);

// Turns the linked, unoptimised IR of the front ends into a module that is ready to be split.
void runPipeline(llvm::Module& module, Context& context);
// Makes one that stayed whole, or for cpu what is left of one, ready for code generation.
void finishPipeline(llvm::Module& module, Context& context);

// `index` is the number of passes that have already run, and is for the names of dumps.
void runPasses(const Passes& passes, llvm::Module& module, Context& context, int index = 0);

}  // namespace ferry::passes
