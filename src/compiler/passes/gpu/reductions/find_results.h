#pragma once

#include "compiler/passes/gpu/reductions/reduction_call.h"

namespace ferry::passes {

// The parameters through which the kernel does nothing but merge this reduction's result.
std::vector<uint32_t> resultParameters(const ReductionCall& reduction);

}  // namespace ferry::passes
