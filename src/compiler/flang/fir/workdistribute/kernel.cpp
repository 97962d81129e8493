#include "compiler/flang/fir/workdistribute/kernel.h"

#include "compiler/flang/fir/arrays/elements.h"
#include "compiler/flang/fir/constructs.h"

namespace ferry::flang::workdistribute {
namespace {

Value hostVariable(Builder& builder, Value argument) {
  omp::MapInfoOp map = mapOf(argument);
  if (!map) return targetOperandOf(argument);
  Value variable = map.getVarPtr();
  if (isDescriptor(argument.getType()) && isResultOf<fir::BoxAddrOp>(variable))
    variable = containerOf(variable);
  return builder.convert(variable, argument.getType());
}

// Repeats, outside `scope`, the operations inside it that give a value.
Value recompute(Builder& builder, Value value, Operation* scope, mlir::IRMapping& done) {
  if (done.contains(value) || !scope->isAncestor(value.getParentBlock()->getParentOp()))
    return done.lookupOrDefault(value);
  if (Operation* op = value.getDefiningOp()) {
    for (Value operand : op->getOperands()) recompute(builder, operand, scope, done);
    builder.clone(*op, done);
  } else {
    done.map(value, hostVariable(builder, value));
  }
  return done.lookup(value);
}

Values extentsOutside(Operation* scope, Value array) {
  if (auto elemental = array.getDefiningOp<hlfir::ElementalOp>()) array = elemental.getShape();
  Builder builder(scope);
  mlir::IRMapping done;
  return extentsOf(builder, recompute(builder, array, scope, done));
}

// Makes an omp.teams or an omp.wsloop reduce a variable, and returns its private copy.
template <typename Construct>
Value addReduction(Construct construct, omp::DeclareReductionOp sum, Value variable) {
  construct.getReductionVarsMutable().assign(variable);
  construct.setReductionByref(llvm::ArrayRef<bool>{false});
  construct.setReductionSymsAttr(
      mlir::ArrayAttr::get(sum.getContext(), mlir::FlatSymbolRefAttr::get(sum.getSymNameAttr())));
  return bodyOf(construct).addArgument(variable.getType(), construct.getLoc());
}

omp::DeclareReductionOp declareSum(Operation* user, Type type, Unit& unit) {
  std::string name = fir::getTypeAsString(type, fir::getKindMapping(user), "ferry_sum");
  if (auto known = unit.symbols.lookup<omp::DeclareReductionOp>(name)) return known;
  Builder builder(user);
  auto sum = builder.make<omp::DeclareReductionOp>(builder.getStringAttr(name),
                                                   mlir::TypeAttr::get(type), mlir::TypeAttr());
  builder.createBlock(&sum.getInitializerRegion(), {}, {type}, {builder.loc});
  builder.make<omp::YieldOp>(builder.zero(type));
  mlir::Block* combiner =
      builder.createBlock(&sum.getReductionRegion(), {}, {type, type}, {builder.loc, builder.loc});
  builder.make<omp::YieldOp>(add(builder, combiner->getArgument(0), combiner->getArgument(1)));
  sum->remove();
  unit.symbols.insert(sum, unit.module.getBody()->begin());
  return sum;
}

void moveContentsBefore(Operation* container) {
  for (Operation& op : llvm::make_early_inc_range(bodyOf(container).without_terminator()))
    op.moveBefore(container);
  container->erase();
}

// Leaves the builder inside it.
template <typename Construct, typename Operands>
Construct openComposite(Builder& builder) {
  auto construct = builder.make<Construct>(Operands());
  construct.setComposite(true);
  builder.createBlock(&construct.getRegion());
  return construct;
}

}  // namespace

Value onHost(Builder& builder, Value value) {
  mlir::IRMapping done;
  return recompute(builder, value, value.getParentRegion()->getParentOfType<omp::TargetOp>(), done);
}

void runOnOneThread(omp::WorkdistributeOp construct) {
  Operation* teams = construct->getParentOp();
  moveContentsBefore(construct);
  for (const Reduction& reduction : reductionsOf(teams)) reduction.drop();
  moveContentsBefore(teams);
}

Kernel::Kernel(omp::TargetOp target, size_t statement_index, Unit& unit)
    : target_(target), construct_(nested<omp::WorkdistributeOp>(target).front()), unit_(unit) {
  std::vector<Statement> statements = statementsOf(construct_);
  statement_ = statements[statement_index];
  for (size_t i = 0; i < statements.size(); i++)
    if (i != statement_index)
      for (Operation* op : llvm::reverse(statements[i].ops)) op->erase();
}

// The last dimension comes first.
omp::LoopNestOperands Kernel::loopOver(Value shape_source) {
  Operation* scope = unit_.onHost() ? target_ : construct_->getParentOp();
  Values extents = extentsOutside(scope, shape_source);
  Builder builder(scope);
  auto inside = [&](Value bound) -> Value {
    if (!unit_.onHost()) return bound;
    unsigned position =
        argumentsOf(target_).getHostEvalBlockArgsStart() + target_.getHostEvalVars().size();
    target_.getHostEvalVarsMutable().append(bound);
    return bodyOf(target_).insertArgument(position, bound.getType(), builder.loc);
  };
  omp::LoopNestOperands loop;
  loop.loopInclusive = builder.getUnitAttr();
  loop.collapseNumLoops = builder.getI64IntegerAttr(extents.size());
  for (Value extent : llvm::reverse(extents)) {
    loop.loopLowerBounds.push_back(inside(builder.index(1)));
    loop.loopUpperBounds.push_back(inside(extent));
    loop.loopSteps.push_back(inside(builder.index(1)));
  }
  return loop;
}

void Kernel::spread(Method method, const std::function<void(Iteration&)>& body) {
  omp::LoopNestOperands bounds = loopOver(shapeSource(statement_, method));
  Builder builder(construct_);
  openComposite<omp::ParallelOp, omp::ParallelOperands>(builder);
  builder.setInsertionPoint(builder.make<omp::TerminatorOp>());
  openComposite<omp::DistributeOp, omp::DistributeOperands>(builder);
  auto loop = openComposite<omp::WsloopOp, omp::WsloopOperands>(builder);
  mlir::Block* nest = builder.createBlock(&builder.make<omp::LoopNestOp>(bounds).getRegion());
  Operation* yield = omp::YieldOp::create(builder, statement_.assign.getLoc());

  Iteration iteration{Builder(yield), Values(bounds.loopSteps.size()), {}};
  for (Value& index : llvm::reverse(iteration.indices))
    index = nest->addArgument(builder.getIndexType(), builder.loc);
  if (method == Method::Sum) {
    omp::DeclareReductionOp sum = declareSum(construct_, statement_.rhs().getType(), unit_);
    auto teams = cast<omp::TeamsOp>(construct_->getParentOp());
    iteration.sum = addReduction(loop, sum, addReduction(teams, sum, statement_.lhs()));
  }
  for (Operation* op : statement_.ops) op->moveBefore(yield);
  body(iteration);
  eraseStatement();
  construct_.erase();
}

// All but what the code that replaces it uses.
void Kernel::eraseStatement() {
  for (Operation* op : llvm::reverse(statement_.ops))
    if (op->use_empty()) op->erase();
}

void Kernel::assignElements() {
  spread(Method::Elementwise, [&](Iteration& at) {
    Value value = elementOf(at.builder, statement_.rhs(), at.indices);
    at.builder.make<hlfir::AssignOp>(value,
                                     addressOfElement(at.builder, statement_.lhs(), at.indices));
  });
}

Value Kernel::slotIn(omp::MapInfoOp buffer, Iteration& at) const {
  Values extents = extentsOf(at.builder, statement_.lhs());
  Value offset = at.builder.index(0);
  for (size_t i = extents.size(); i-- > 0;) {
    Value row = multiply(at.builder, offset, extents[i]);
    offset = add(at.builder, row, add(at.builder, at.indices[i], at.builder.index(-1)));
  }
  Value array = addMap(target_, buffer);
  return at.builder.make<fir::CoordinateOp>(at.builder.getRefType(elementType(array.getType())),
                                            array, offset);
}

void Kernel::fillBuffer(omp::MapInfoOp buffer) {
  spread(Method::ThroughBuffer, [&](Iteration& at) {
    Value value = elementOf(at.builder, statement_.rhs(), at.indices);
    at.builder.make<hlfir::AssignOp>(value, slotIn(buffer, at));
  });
}

void Kernel::drainBuffer(omp::MapInfoOp buffer) {
  spread(Method::ThroughBuffer, [&](Iteration& at) {
    Value value = at.builder.load(slotIn(buffer, at));
    at.builder.make<hlfir::AssignOp>(value,
                                     addressOfElement(at.builder, statement_.lhs(), at.indices));
  });
}

void Kernel::clearSum() {
  Builder builder(statement_.assign);
  builder.make<hlfir::AssignOp>(builder.zero(statement_.rhs().getType()), statement_.lhs());
  eraseStatement();
  runOnOneThread();
}

void Kernel::addToSum() {
  Operation* sum = statement_.rhs().getDefiningOp();
  spread(Method::Sum, [&](Iteration& at) {
    Value term = elementOf(at.builder, sum->getOperand(0), at.indices);
    if (isa<hlfir::DotProductOp>(sum))
      term = multiply(at.builder, term, elementOf(at.builder, sum->getOperand(1), at.indices));
    at.builder.store(add(at.builder, at.builder.load(at.sum), term), at.sum);
  });
}

}  // namespace ferry::flang::workdistribute
