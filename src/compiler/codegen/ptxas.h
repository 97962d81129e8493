#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/passes/context.h"

namespace ferry::codegen {

// Assembles a cubin, and records each kernel's resources in the context. Nothing when there is no
// ptxas that knows the architecture.
std::optional<std::string> runPtxas(std::string_view ptx, bool keep_lines,
                                    passes::Context& context);

// The same for a part of a program, which runNvlink joins to the others. Nothing, too, when the
// toolkit has no nvlink.
std::optional<std::string> runPtxasOnPart(std::string_view ptx, passes::Context& context);
std::string runNvlink(const std::vector<std::string_view>& cubins, const passes::Context& context);

}  // namespace ferry::codegen
