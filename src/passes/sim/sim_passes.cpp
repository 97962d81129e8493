// The simulator starts from the GPU's finished IR and never optimises it again, so what runs is
// what the vendor's code generator would have been given.
#include "passes/pipeline.h"
#include "passes/sim/bind_simulator.h"
#include "passes/sim/check_accesses.h"
#include "passes/sim/check_stacks.h"
#include "passes/sim/lay_out_shared.h"
#include "passes/sim/lower_primitives.h"
#include "passes/sim/order_convergence.h"
#include "passes/sim/preempt_loops.h"
#include "passes/sim/prepare.h"
#include "passes/sim/retarget.h"
#include "passes/sim/widen_pointers.h"

namespace ferry::passes {

Passes simPasses(const Options& /*options*/) {
  return {
      {"sim-prepare", sim::prepare},
      // A function's fixed-size locals come first in it, so any block can be split.
      {"sim-preempt-loops", sim::preemptLoops},
      {"sim-check-accesses", sim::checkAccesses},
      {"sim-lay-out-shared", sim::layOutShared},
      {"sim-lower-primitives", sim::lowerPrimitives},
      {"sim-order-convergence", sim::orderConvergence},
      {"sim-check-stacks", sim::checkStacks},
      {"sim-widen-pointers", sim::widenPointers},
      // Nothing depends on the GPU's instructions or data layout any more.
      {"sim-bind", sim::bindSimulator},
      {"sim-retarget", sim::retarget},
  };
}

}  // namespace ferry::passes
