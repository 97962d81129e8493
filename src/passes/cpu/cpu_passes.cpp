#include "passes/common/optimize.h"
#include "passes/cpu/bind_imports.h"
#include "passes/cpu/call_runtime.h"
#include "passes/cpu/lower_constructs.h"
#include "passes/cpu/lower_gpu_style.h"
#include "passes/pipeline.h"

namespace ferry::passes {

Passes cpuPasses(const Options& /*options*/) {
  return {
      {"lower-gpu-style", cpu::lowerGpuStyle}, {"lower-constructs", cpu::lowerConstructs},
      {"call-runtime", cpu::callTheRuntime},   {"optimize", optimize},
      {"bind-imports", cpu::bindImports},
  };
}

}  // namespace ferry::passes
