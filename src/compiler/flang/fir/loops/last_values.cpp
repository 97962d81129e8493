// Copies private variables to their originals at the end of a loop's last iteration. The tree's
// rewrites have marked them: see ../../loop_marks.h.
#include "compiler/flang/loop_marks.h"

#include "compiler/flang/fir/loops/nests.h"
#include "compiler/flang/fir/loops/scalar_flow.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

// What a variable is outside the loop's own constructs.
hlfir::DeclareOp originalOf(hlfir::DeclareOp copy, omp::LoopNestOp nest) {
  std::vector<Operation*> constructs = constructsOf(nest);
  Value variable = copy.getMemref();
  auto strip = [&] {
    while (Value outer = isResultOf<hlfir::DeclareOp>(variable) &&
                                 constructs.front()->isAncestor(variable.getDefiningOp())
                             ? variable.getDefiningOp()->getOperand(0)
                             : containerOf(variable))
      variable = outer;
  };
  strip();
  for (Operation* construct : llvm::reverse(constructs))
    for (const Private& candidate : privatesOf(construct))
      if (candidate.copy == variable) {
        variable = candidate.original();
        strip();
      }
  return variable.getDefiningOp<hlfir::DeclareOp>();
}

// The counter that the variable is the index of; null if none.
const Counter* counterOf(hlfir::DeclareOp variable, const std::vector<Counter>& counters) {
  for (Operation* user : variable->getUsers())
    if (auto assign = dyn_cast<hlfir::AssignOp>(user)) {
      Value value = assign.getRhs();
      if (isResultOf<fir::ConvertOp>(value)) value = value.getDefiningOp()->getOperand(0);
      for (const Counter& counter : counters)
        if (counter.index == value) return &counter;
    }
  return nullptr;
}

class Loop {
 public:
  Loop(omp::LoopNestOp nest, Unit& unit) : nest_(nest), unit_(unit) {}

  void lower(hlfir::DeclareOp mark) {
    hlfir::DeclareOp copy = declarationOf(mark.getMemref());
    hlfir::DeclareOp original = nest_->isAncestor(copy) || constructsOf(nest_)[0]->isAncestor(copy)
                                    ? originalOf(copy, nest_)
                                    : nullptr;
    if (original && mayBeRead(original)) {
      if (counters_.empty()) counters_ = countersOf(nest_);
      Value reached = nameOf(mark).starts_with(kThisValue) ? noteReaching(mark) : nullptr;
      for (Operation* end : endsOf(nest_.getRegion())) copyOut(copy, original, reached, end);
      waitForFirstValues();
    }
    Operation* selector = mark.getMemref().getDefiningOp();
    mark.erase();
    if (selector != copy) eraseIfDead(selector);
  }

 private:
  bool mayBeRead(hlfir::DeclareOp original) const {
    return !isNumeric(fir::unwrapRefType(original.getBase().getType())) ||
           ScalarFlow(original, unit_).isReadAfter(constructsOf(nest_).front());
  }

  Value noteReaching(Operation* mark) {
    Builder start(&bodyOf(nest_).front()), there(mark);
    Value flag = start.make<fir::AllocaOp>(start.getI1Type());
    start.store(start.integer(0, 1), flag);
    there.store(there.integer(1, 1), flag);
    return flag;
  }

  void copyOut(hlfir::DeclareOp copy, hlfir::DeclareOp original, Value reached, Operation* end) {
    Builder builder(end);
    const Counter* counter = counterOf(copy, counters_);
    buildIf(builder, reached ? builder.load(reached) : isLastIteration(builder, counters_), [&] {
      if (!counter) return assignVariable(builder, copy, original);
      Value next = builder.make<arith::AddIOp>(counter->index, counter->step);
      builder.make<hlfir::AssignOp>(builder.convert(next, valueType(original.getBase().getType())),
                                    original.getBase());
    });
  }

  // Or a late thread's `firstprivate` copy could start from the last value.
  void waitForFirstValues() {
    if (auto loop = wrapperOf<omp::WsloopOp>(nest_); loop && !wrapperOf<omp::DistributeOp>(nest_))
      loop.setPrivateNeedsBarrier(true);
  }

  omp::LoopNestOp nest_;
  Unit& unit_;
  std::vector<Counter> counters_;
};

}  // namespace

void copyLastValues(Unit& unit) {
  llvm::MapVector<Operation*, std::vector<hlfir::DeclareOp>> marks;
  for (hlfir::DeclareOp variable : nested<hlfir::DeclareOp>(unit.module))
    if (std::string name = nameOf(variable);
        name.starts_with(kLastValue) || name.starts_with(kThisValue))
      marks[variable->getParentOfType<omp::LoopNestOp>()].push_back(variable);
  for (auto& [nest, its_marks] : marks) {
    if (!nest) continue;
    Loop loop(cast<omp::LoopNestOp>(nest), unit);
    for (hlfir::DeclareOp mark : its_marks) loop.lower(mark);
  }
}

}  // namespace ferry::flang
