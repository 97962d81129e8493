#pragma once

#include <string>

#include "compiler/passes/context.h"
#include "compiler/passes/gpu/shapes/kernel_facts.h"
#include "compiler/passes/gpu/shapes/widen.h"

namespace ferry::passes {

// Enough to keep the hardware's block scheduler from being the bottleneck.
inline constexpr uint32_t kUsualThreads = 256;

// Why a kernel cannot have a shape, as a remark would say it; empty when it can.
using Obstacle = std::string;

struct Reshaped {
  Obstacle obstacle;  // after one, the kernel and its description are unusable
  // The variants of a no-loop kernel, if it has them: see abi::KernelInfo.
  llvm::Function* strided = nullptr;
  WideVariant wide;
};

// For a kernel with a parallel region or a distribute loop.
Reshaped reshape(llvm::Function& kernel, abi::KernelInfo& info, const KernelFacts& facts,
                 Context& context);

}  // namespace ferry::passes
