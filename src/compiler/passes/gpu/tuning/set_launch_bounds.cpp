// Takes kernels whose modes are final, and gives each the vendor's attribute for the largest block
// that it is launched with. The code generator divides the registers by that. The front ends' own
// attributes leave out the main warp of a generic kernel.
#include "compiler/passes/gpu/tuning/set_launch_bounds.h"

#include <algorithm>

namespace ferry::passes {
namespace {

uint32_t largestBlock(const abi::KernelInfo& kernel, const abi::Arch& arch) {
  if (kernel.max_threads == 0) return abi::kLargestBlock;
  uint32_t main_warp = kernel.mode == abi::KernelMode::Generic ? arch.lanes() : 0;
  return std::min(kernel.max_threads + main_warp, abi::kLargestBlock);
}

}  // namespace

void setLaunchBounds(llvm::Module& module, Context& context) {
  // The front ends pass num_teams as a cluster size, which it is not.
  for (llvm::Function& function : module)
    for (const char* name : {"nvvm.maxntid", "nvvm.maxclusterrank", "amdgpu-flat-work-group-size",
                             "amdgpu-max-num-workgroups"})
      function.removeFnAttr(name);
  for (llvm::Function* kernel : context.kernelFunctions(module)) {
    std::string threads = std::to_string(largestBlock(context.info(*kernel), context.arch()));
    if (context.arch().isa == abi::Isa::Nvptx) {
      kernel->addFnAttr("nvvm.maxntid", threads);
    } else {
      kernel->addFnAttr("amdgpu-flat-work-group-size", "1," + threads);
      kernel->addFnAttr("uniform-work-group-size", "true");
    }
  }
}

}  // namespace ferry::passes
