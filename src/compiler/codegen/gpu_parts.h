// Builds a GPU program with many kernels in parts (see passes/gpu/split_kernels.h), on all cores
// and through the cache.
#pragma once

#include <exception>
#include <optional>

#include "compiler/codegen/emit.h"

namespace ferry::codegen {

// A part has no lines to report a fault at. The caller starts again, and builds the program whole.
struct PartFailed : std::exception {};

// Takes the module after runPipeline. Returns nothing if the caller is to finish it whole.
std::optional<std::vector<Code>> emitGpuInParts(llvm::Module& module, passes::Context& context);

}  // namespace ferry::codegen
