#include "compiler/flang/fir/arrays/updates.h"

#include "compiler/flang/fir/arrays/elements.h"
#include "compiler/flang/fir/arrays/overlap.h"

namespace ferry::flang {
namespace {

using Loads = llvm::SetVector<Operation*>;

// What touches the elements of an array.
struct Accesses {
  Loads loads;
  llvm::SetVector<hlfir::AssignOp> assignments;
  std::vector<mlir::OpOperand*> others;

  explicit Accesses(Value array) { follow(array); }

  void follow(Value address) {
    for (mlir::OpOperand& use : address.getUses()) {
      Operation* user = use.getOwner();
      auto assign = dyn_cast<hlfir::AssignOp>(user);
      auto store = dyn_cast<fir::StoreOp>(user);
      if (isa<fir::LoadOp>(user) && isNumeric(user->getResult(0).getType()))
        loads.insert(user);
      else if (assign && assign.getLhs() == address)
        assignments.insert(assign);
      else if (store && store.getValue() == address)
        follow(store.getMemref());  // a descriptor, on its way to an inner construct
      else if (isa<hlfir::DeclareOp, hlfir::DesignateOp, fir::LoadOp, fir::ReboxOp, fir::EmboxOp,
                   fir::BoxAddrOp>(user))
        llvm::for_each(user->getResults(), [&](Value result) { follow(result); });
      else if (!isa<fir::BoxDimsOp, fir::StoreOp, omp::AtomicUpdateOp>(user))
        others.push_back(&use);
    }
  }
};

// Adds, in order, the operations by which `value` depends on the old element.
bool traceUpdate(Value value, const Loads& loads, std::vector<Operation*>& steps) {
  Operation* op = value.getDefiningOp();
  if (!op) return false;
  if (llvm::is_contained(steps, op)) return true;
  bool depends = loads.contains(op);
  if (!isa<fir::LoadOp>(op))
    for (Value operand : op->getOperands()) depends |= traceUpdate(operand, loads, steps);
  if (depends) steps.push_back(op);
  return depends;
}

// Turns `if (x > a(i)) a(i) = x` into one assignment, of x or of what the element holds.
void assignAlways(hlfir::AssignOp assign, const Loads& loads) {
  auto branch = dyn_cast<fir::IfOp>(assign->getParentOp());
  if (!branch || !isResultOf<arith::CmpFOp, arith::CmpIOp>(branch.getCondition())) return;
  Operation* test = branch.getCondition().getDefiningOp();
  auto has_effect = [&](Operation* op) {
    return isa<fir::CallOp>(op) ||
           (op->getNumResults() == 0 && op != assign && !isa<fir::ResultOp>(op));
  };
  if (test->getNextNode() != branch || assign->getParentRegion() != &branch.getThenRegion() ||
      llvm::any_of(nested(branch), has_effect))
    return;
  for (unsigned side : {0, 1}) {
    auto old = test->getOperand(side).getDefiningOp<fir::LoadOp>();
    Value other = test->getOperand(1 - side);
    if (!loads.contains(old) || !isSame(other, assign.getRhs()) ||
        !isSame(old.getMemref(), assign.getLhs()))
      continue;
    assign.getRhsMutable().assign(Builder(branch).select(branch.getCondition(), other, old));
    assign.getLhsMutable().assign(old.getMemref());
    assign->moveBefore(branch);
    return branch.erase();
  }
}

using Test = bool (*)(Operation*);

// Whether the old value passes through such operations alone, as the first operand of an `ordered`
// one.
bool usesOnly(const std::vector<Operation*>& steps, Test commutative, Test ordered) {
  for (size_t i = 1; i < steps.size(); i++) {
    Operation* step = steps[i];
    Value before = steps[i - 1]->getResult(0);
    bool keeps_first = ordered(step) || isa<fir::ConvertOp, hlfir::NoReassocOp>(step);
    if (llvm::count(step->getOperands(), before) != 1 ||
        !(commutative(step) || (keeps_first && step->getOperand(0) == before)))
      return false;
  }
  return steps.front()->hasOneUse();
}

template <typename... Ops>
bool isOneOf(Operation* op) {
  return isa<Ops...>(op);
}

}  // namespace

bool ArrayUpdate::onlyAdds() {
  return usesOnly(steps, isOneOf<arith::AddFOp, arith::AddIOp, fir::AddcOp>,
                  isOneOf<arith::SubFOp, arith::SubIOp, fir::SubcOp>);
}

bool ArrayUpdate::onlyMultiplies() {
  return isa<mlir::FloatType>(assign.getRhs().getType()) &&
         usesOnly(steps, isOneOf<arith::MulFOp>, isOneOf<arith::DivFOp, arith::NegFOp>);
}

Value ArrayUpdate::contribution(bool multiplies) {
  auto old = cast<fir::LoadOp>(steps.front());
  Builder builder(old);
  old.replaceAllUsesWith(multiplies ? builder.convert(builder.integer(1, 32), old.getType())
                                    : builder.zero(old.getType()));
  old.erase();
  return assign.getRhs();
}

void ArrayUpdate::makeAtomic() {
  Builder builder(assign);
  auto update = builder.make<omp::AtomicUpdateOp>(assign.getLhs(), nullptr, nullptr, nullptr);
  mlir::Block* body =
      builder.createBlock(&update.getRegion(), {}, {assign.getRhs().getType()}, {builder.loc});
  mlir::IRMapping copies;
  for (Operation* step : steps) {
    if (isa<fir::LoadOp>(step))
      copies.map(step->getResult(0), body->getArgument(0));
    else
      builder.clone(*step, copies);
  }
  builder.make<omp::YieldOp>(copies.lookup(assign.getRhs()));
  assign.erase();
  for (Operation* step : llvm::reverse(steps))
    if (step->use_empty()) step->erase();
}

std::vector<mlir::OpOperand*> otherUsesOf(Value copy) { return Accesses(copy).others; }

std::vector<ArrayUpdate> updatesOf(Value copy) {
  Accesses written(copy);
  for (hlfir::AssignOp assign : written.assignments)
    if (isResultOf<hlfir::ElementalOp>(assign.getRhs()))
      expandToLoops(assign);
    else
      assignAlways(assign, written.loads);

  Accesses accesses(copy);
  std::vector<ArrayUpdate> updates;
  std::vector<Operation*> misuses;
  Loads unexplained = accesses.loads;
  misuses.reserve(accesses.others.size());
  for (mlir::OpOperand* use : accesses.others) misuses.push_back(use->getOwner());
  for (hlfir::AssignOp assign : accesses.assignments) {
    ArrayUpdate& update = updates.emplace_back(assign);
    if (rankOf(assign.getLhs().getType()) != 0 ||
        !traceUpdate(assign.getRhs(), accesses.loads, update.steps))
      misuses.push_back(assign);
    unexplained.set_subtract(update.steps);
  }
  llvm::append_range(misuses, unexplained);
  if (!misuses.empty())
    failAt(locationOf(misuses.front()),
           "on a GPU, a reduction array whose size is not a constant may appear only in updates "
           "such as 'a(i) = a(i) + x', 'a = max(a, x)' or 'if (x > a(i)) a(i) = x'; rewrite this "
           "statement, or give the array a constant size");
  return updates;
}

}  // namespace ferry::flang
