// Gives each iteration its own copy of a linear variable. The tree's rewrites have marked them: see
// ../../loop_marks.h.
//
//   k = start + number of the iteration * step;  the body;  if (last iteration) original = k
#include "compiler/flang/fir/loops/nests.h"
#include "compiler/flang/fir/passes.h"
#include "compiler/flang/loop_marks.h"

namespace ferry::flang {
namespace {

mlir::Attribute firstprivateRecipe(Type type, Operation* where, Unit& unit) {
  std::string name = fmt::format("linear_start_i{}", type.getIntOrFloatBitWidth());
  if (!unit.symbols.lookup(name)) {
    Builder builder(where);
    builder.clearInsertionPoint();
    auto recipe =
        builder.make<omp::PrivateClauseOp>(name, type, omp::DataSharingClauseType::FirstPrivate);
    Type reference = builder.getRefType(type);
    mlir::Block* copy = builder.createBlock(&recipe.getCopyRegion(), {}, {reference, reference},
                                            {builder.loc, builder.loc});
    builder.store(builder.load(copy->getArgument(0)), copy->getArgument(1));
    builder.make<omp::YieldOp>(copy->getArgument(1));
    unit.symbols.insert(recipe, unit.module.getBody()->begin());
  }
  return mlir::FlatSymbolRefAttr::get(where->getContext(), name);
}

// Every thread has to read the variable before the last iteration writes it, and Flang waits for
// that after `firstprivate` copies. Returns the address of the value.
Value keepStart(omp::LoopNestOp nest, Value variable, Unit& unit) {
  auto loop = wrapperOf<omp::WsloopOp>(nest);
  Type type = valueType(variable.getType());
  if (!loop) {
    Builder builder(constructsOf(nest).front());
    Value start = builder.local(type);
    builder.store(builder.load(variable), start);
    return start;
  }
  llvm::SmallVector<mlir::Attribute> recipes;
  if (loop.getPrivateSyms()) llvm::append_range(recipes, loop.getPrivateSymsAttr());
  recipes.push_back(firstprivateRecipe(type, loop, unit));
  unsigned position = argumentsOf(loop).getPrivateBlockArgsStart() + loop.getPrivateVars().size();
  loop.setPrivateSymsAttr(mlir::ArrayAttr::get(loop.getContext(), recipes));
  loop.getPrivateVarsMutable().append(variable);
  loop.setPrivateNeedsBarrier(true);
  return bodyOf(loop).insertArgument(position, variable.getType(), loop.getLoc());
}

void lower(omp::LoopNestOp nest, Value step, hlfir::DeclareOp mark, Unit& unit) {
  hlfir::DeclareOp variable = declarationOf(mark.getMemref());
  Type type = fir::unwrapRefType(variable.getBase().getType());
  if (!type.isInteger() || !step.getType().isInteger())
    failAt(locationOf(mark),
           "the linear variable '{}' and its step must be integers "
           "that are neither allocatable nor pointers",
           nameOf(variable));
  std::vector<Counter> counters = countersOf(nest);
  std::vector<Operation*> users = usersIn(nest.getRegion(), variable);
  Value start = keepStart(nest, variable.getBase(), unit);
  Builder top(&bodyOf(nest).front()), builder(mark);
  hlfir::DeclareOp copy = declareLike(top, variable);
  redirect(variable, copy, users);
  Value offset = builder.make<arith::MulIOp>(
      builder.convert(iterationNumber(builder, counters), type), builder.convert(step, type));
  builder.store(builder.make<arith::AddIOp>(builder.load(start), offset), copy.getBase());
  for (Operation* end : endsOf(nest.getRegion())) {
    Builder last(end);
    buildIf(last, isLastIteration(last, counters),
            [&] { last.store(last.load(copy.getBase()), variable.getBase()); });
  }
  mark.erase();
}

}  // namespace

void lowerLinearVariables(Unit& unit) {
  std::vector<hlfir::DeclareOp> steps, variables;
  for (hlfir::DeclareOp mark : nested<hlfir::DeclareOp>(unit.module)) {
    if (nameOf(mark).starts_with(kLinearStep)) steps.push_back(mark);
    if (nameOf(mark).starts_with(kLinearVariable)) variables.push_back(mark);
  }
  for (auto [step, mark] : llvm::zip_equal(steps, variables)) {
    auto nest = mark->getParentOfType<omp::LoopNestOp>();
    if (mark->getParentOp() != nest)
      failAt(locationOf(mark), "with 'linear', write the count of 'collapse' as a plain number");
    lower(nest, Builder(mark).load(step.getBase()), mark, unit);
  }
}

}  // namespace ferry::flang
