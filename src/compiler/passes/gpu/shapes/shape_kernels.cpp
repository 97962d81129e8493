// Takes kernels with the front ends' runtime calls intact, and gives each the fastest shape that
// its constructs allow (see reshape.cpp), with any variants of it. In most shapes the kernel is
// what a CUDA programmer would write, and needs no runtime. A kernel that fits none stays as it is.
#include "compiler/passes/gpu/shapes/shape_kernels.h"

#include <utility>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/flatten.h"
#include "compiler/passes/gpu/shapes/reshape.h"

namespace ferry::passes {
namespace {

using abi::KernelMode;

// What the front ends assume for NVIDIA without a constant thread_limit. A program that asks for
// just that many still gets them: the launch has the clause's value.
constexpr uint32_t kFrontEndsDefaultThreads = 128;

std::string_view describe(const abi::KernelInfo& kernel) {
  switch (kernel.mode) {
    case KernelMode::NoLoop: return "each thread runs one iteration";
    case KernelMode::GridStride: return "each thread steps through the iterations";
    case KernelMode::CrossTeamReduction: return "threads, then teams, combine their results once";
    case KernelMode::GenericMadeSpmd: return "all threads run the team's sequential code";
    case KernelMode::Spmd: return "all threads start in the parallel region";
    default: break;
  }
  return "one thread of each team runs its sequential code";
}

// The work is done on a copy, since an obstacle may come to light half way.
Obstacle tryToReshape(llvm::Function& kernel, const KernelFacts& facts,
                      std::vector<abi::KernelInfo>& variants, Context& context) {
  llvm::Function* copy = copyOf(kernel);
  abi::KernelInfo info = context.info(kernel);
  Reshaped result = reshape(*copy, info, facts, context);
  if (!result.obstacle.empty()) {
    copy->eraseFromParent();
    return result.obstacle;
  }
  copy->takeName(&kernel);
  auto add_variant = [&](llvm::Function& code, std::string_view suffix) -> abi::KernelInfo& {
    abi::KernelInfo& variant = variants.emplace_back(info);
    code.setName(variant.name += suffix);
    return variant;
  };
  if (result.strided)
    add_variant(*result.strided, abi::kStridedSuffix).mode = KernelMode::GridStride;
  if (result.wide.code)
    add_variant(*result.wide.code, abi::kWideSuffix).iterations_per_thread = result.wide.iterations;
  info.has_strided_twin = result.strided != nullptr;
  info.has_wide_twin = result.wide.code != nullptr;
  context.info(*copy) = info;
  kernel.replaceAllUsesWith(copy);
  kernel.eraseFromParent();
  return {};
}

void shapeKernel(llvm::Function& kernel, const KernelFacts& facts,
                 std::vector<abi::KernelInfo>& variants, Context& context) {
  abi::KernelInfo& info = context.info(kernel);
  if (context.arch().isa == abi::Isa::Nvptx && info.max_threads == kFrontEndsDefaultThreads)
    info.max_threads = kUsualThreads;
  if (facts.forks || facts.distributes) {
    // The checker follows the constructs as the front end wrote them.
    bool optimised =
        context.options().opt_level != 0 && !kernel.hasOptNone() && !context.options().sanitize;
    Obstacle obstacle =
        optimised ? tryToReshape(kernel, facts, variants, context) : "it is not optimised";
    if (!obstacle.empty())
      context.missed(locationOf(info), "the kernel uses the general runtime, because " + obstacle);
  }
  if (info.mode == KernelMode::Generic && !facts.forks && facts.sees_launch_shape.empty())
    info.max_threads = 1;
  context.remark(locationOf(info),
                 fmt::format("{} kernel: {}", abi::modeName(info.mode), describe(info)));
}

}  // namespace

void shapeKernels(llvm::Module& module, Context& context) {
  CallGraph graph(module);
  std::vector<std::pair<llvm::Function*, KernelFacts>> kernels;
  for (llvm::Function* kernel : context.kernelFunctions(module))
    kernels.emplace_back(kernel, findKernelFacts(*kernel, graph));
  std::vector<abi::KernelInfo> variants;
  for (auto& [kernel, facts] : kernels) shapeKernel(*kernel, facts, variants, context);
  llvm::append_range(context.kernels(), variants);
  runLlvmPasses(module, context, "globaldce");
}

}  // namespace ferry::passes
