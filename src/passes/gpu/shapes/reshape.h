#pragma once

#include <string>

#include "passes/context.h"
#include "passes/gpu/shapes/kernel_facts.h"

namespace ferry::passes {

// Enough to keep the hardware's block scheduler from being the bottleneck.
inline constexpr uint32_t kUsualThreads = 256;

// Why a kernel cannot have a shape, as a remark would say it; empty when it can.
using Obstacle = std::string;

struct Reshaped {
  Obstacle obstacle;  // after one, the kernel and its description are unusable
  llvm::Function* strided_twin = nullptr;
};

// For a kernel with a parallel region or a distribute loop.
Reshaped reshape(llvm::Function& kernel, abi::KernelInfo& info, const KernelFacts& facts,
                 Context& context);

}  // namespace ferry::passes
