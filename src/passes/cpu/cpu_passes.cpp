#include "passes/common/optimize.h"
#include "passes/pipeline.h"

namespace ferry::passes {

Passes cpuPasses(const Options& /*options*/) { return {{"optimize", optimize}}; }

}  // namespace ferry::passes
