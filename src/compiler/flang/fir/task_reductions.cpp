// Flang cannot translate `task_reduction`, `in_reduction` or `reduction(task, ...)`. Here a task
// that takes part makes its own copy, and at its end adds that to the original under a lock:
//
//   omp.task in_reduction(x -> copy) { ... }
//   omp.task { copy = 0; ...; critical { x += copy } }
//
// The original of a `taskgroup` is left alone until the group ends. Any other may be the copy of
// the task or thread that meets the construct, which takes no lock, so such a task is not deferred.
// Nor are the tasks between the two.
#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/markers.h"
#include "compiler/flang/fir/missing_clauses.h"

namespace ferry::flang {
namespace {

constexpr llvm::StringLiteral kLock = "ferry_task_reduction";

// Runs one of a reduction's regions here, and returns what it yields.
Value run(Builder& builder, mlir::Region& region, const Values& arguments) {
  if (region.empty()) return {};
  if (!region.hasOneBlock())
    failAt(locationOf(region.getParentOp()),
           "this reduction has branches, which a task's cannot; call a procedure for them");
  mlir::IRMapping copies;
  copies.map(region.getArguments(), arguments);
  for (Operation& op : region.front().without_terminator()) builder.clone(op, copies);
  Operation* yield = region.front().getTerminator();
  return yield->getNumOperands() == 0 ? Value() : copies.lookup(yield->getOperand(0));
}

mlir::FlatSymbolRefAttr lockOf(Unit& unit) {
  if (!unit.symbols.lookup(kLock)) {
    mlir::OpBuilder loose(unit.module.getContext());
    unit.symbols.insert(omp::CriticalDeclareOp::create(loose, unit.module.getLoc(), kLock));
  }
  return mlir::FlatSymbolRefAttr::get(unit.module.getContext(), kLock);
}

void takePart(mlir::Region& body, Value original, Value argument, omp::DeclareReductionOp reduction,
              bool by_reference, Unit& unit) {
  Builder builder(&body.front().front());
  Type type = fir::unwrapRefType(original.getType());
  Value copy = builder.make<fir::AllocaOp>(type);
  if (by_reference)
    run(builder, reduction.getInitializerRegion(), {original, copy});
  else
    builder.store(
        run(builder, reduction.getInitializerRegion(), {builder.make<fir::UndefOp>(type)}), copy);
  argument.replaceAllUsesWith(builder.convert(copy, argument.getType()));
  for (mlir::Block& block : body) {
    if (!isa<omp::TerminatorOp, omp::YieldOp>(block.back())) continue;
    builder.setInsertionPoint(&block.back());
    builder.createBlock(&builder.make<omp::CriticalOp>(lockOf(unit)).getRegion());
    if (by_reference)
      run(builder, reduction.getReductionRegion(), {original, copy});
    else
      builder.store(run(builder, reduction.getReductionRegion(),
                        {builder.load(original), builder.load(copy)}),
                    original);
    builder.make<omp::TerminatorOp>();
    builder.setInsertionPoint(&block.back());
    run(builder, reduction.getCleanupRegion(), {copy});
  }
}

bool belongsToGroup(Value original) {
  auto variable = original.getDefiningOp<hlfir::DeclareOp>();
  auto argument = variable ? dyn_cast<mlir::BlockArgument>(variable.getMemref()) : nullptr;
  return argument && isa<omp::TaskgroupOp>(argument.getOwner()->getParentOp());
}

template <typename Task>
void runAtOnce(Task task) {
  Builder builder(task);
  task.getIfExprMutable().assign(builder.createBool(builder.loc, false));
}

template <typename Task>
void lower(Task task, mlir::Region& body, bool is_awaited, Unit& unit) {
  if (task.getInReductionVars().empty()) return;
  auto arguments = llvm::to_vector(argumentsOf(task).getInReductionBlockArgs());
  for (auto [index, original] : llvm::enumerate(task.getInReductionVars())) {
    auto name = cast<mlir::SymbolRefAttr>(task.getInReductionSymsAttr()[index]).getRootReference();
    takePart(body, original, arguments[index], unit.symbols.lookup<omp::DeclareReductionOp>(name),
             task.getInReductionByrefAttr()[index], unit);
  }
  for (Value original : task.getInReductionVars()) {
    if (belongsToGroup(original)) continue;
    if (!is_awaited) runAtOnce(task);
    for (auto outer = task->template getParentOfType<omp::TaskOp>();
         outer && !outer.getRegion().isAncestor(original.getParentRegion());
         outer = outer->template getParentOfType<omp::TaskOp>())
      runAtOnce(outer);
  }
  bodyOf(task).eraseArguments(arguments.front().getArgNumber(), arguments.size());
  task.getInReductionVarsMutable().clear();
  task.removeInReductionSymsAttr();
  task.removeInReductionByrefAttr();
}

void dropClause(omp::TaskgroupOp group) {
  for (auto [argument, original] :
       llvm::zip(bodyOf(group).getArguments(), group.getTaskReductionVars()))
    argument.replaceAllUsesWith(original);
  bodyOf(group).eraseArguments(0, bodyOf(group).getNumArguments());
  group.getTaskReductionVarsMutable().clear();
  group.removeTaskReductionSymsAttr();
  group.removeTaskReductionByrefAttr();
}

// The task has `+` in place of a reduction that has a name.
void restoreNames(fir::CallOp marker) {
  auto names = cast<omp::ParallelOp>(nextAfter<omp::ParallelOp>(marker));
  auto restore = [&](auto task) {
    task.setInReductionSymsAttr(names.getReductionSymsAttr());
    task.setInReductionByrefAttr(names.getReductionByrefAttr());
  };
  Operation* task = nextAfter<omp::TaskOp, omp::TaskloopOp, omp::MaskedOp, omp::MasterOp>(names);
  if (auto plain = dyn_cast<omp::TaskOp>(task))
    restore(plain);
  else if (auto loop = dyn_cast<omp::TaskloopOp>(task))
    restore(loop);
  else
    restore(nested<omp::TaskloopOp>(task).front());
  names.erase();
}

}  // namespace

void lowerTaskReductions(Unit& unit) {
  lowerMarkers(unit, markers::kTaskReductions, restoreNames);
  for (omp::TaskOp task : nested<omp::TaskOp>(unit.module))
    lower(task, task.getRegion(), false, unit);
  for (omp::TaskloopOp loop : nested<omp::TaskloopOp>(unit.module))
    lower(loop, cast<omp::LoopWrapperInterface>(*loop).getWrappedLoop()->getRegion(0),
          !loop.getNogroup(), unit);
  llvm::for_each(nested<omp::TaskgroupOp>(unit.module), dropClause);
}

}  // namespace ferry::flang
