// The simulator starts from the GPU's finished IR and never optimises it again, so what runs is
// what the vendor's code generator would have been given.
#include "compiler/passes/pipeline.h"
#include "compiler/passes/sim/bind_simulator.h"
#include "compiler/passes/sim/check_accesses.h"
#include "compiler/passes/sim/check_stacks.h"
#include "compiler/passes/sim/lay_out_shared.h"
#include "compiler/passes/sim/lower_primitives.h"
#include "compiler/passes/sim/order_convergence.h"
#include "compiler/passes/sim/preempt_loops.h"
#include "compiler/passes/sim/prepare.h"
#include "compiler/passes/sim/retarget.h"
#include "compiler/passes/sim/widen_pointers.h"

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
