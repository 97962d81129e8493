#include "compiler/flang/fir/loops/nests.h"

namespace ferry::flang {
namespace {

// Null unless the host computes the loop's bounds, to size the launch.
omp::TargetOp launchSizedBy(omp::LoopNestOp nest) {
  auto target = nest->getParentOfType<omp::TargetOp>();
  bool is_sized = target && target.getInnermostCapturedOmpOp() == nest &&
                  omp::bitEnumContainsAny(omp::TargetOp::getKernelExecFlags(nest),
                                          omp::TargetRegionFlags::trip_count);
  return is_sized ? target : nullptr;
}

// A bound that the host computes may be used only as that, so the body gets it as a parameter. A
// device computes its own, and ignores the parameter.
Value boundInBody(Value bound, omp::LoopNestOp nest, omp::TargetOp launch) {
  Value on_host = targetOperandOf(bound);
  if (auto constant = (on_host ? on_host : bound).getDefiningOp<arith::ConstantOp>())
    return Builder(&bodyOf(nest).front()).clone(*constant)->getResult(0);
  if (on_host) return passValue(launch, on_host);
  if (launch) passValue(launch, Builder(launch).index(0));
  return bound;
}

}  // namespace

Value stepsBetween(Builder& builder, Value from, Value to, Value step) {
  Value zero = builder.createIntegerConstant(builder.loc, step.getType(), 0);
  Value falls = builder.make<arith::CmpIOp>(arith::CmpIPredicate::slt, step, zero);
  Value distance = builder.select(falls, builder.make<arith::SubIOp>(from, to),
                                  builder.make<arith::SubIOp>(to, from));
  Value stride = builder.select(falls, builder.make<arith::SubIOp>(zero, step), step);
  return builder.make<arith::DivUIOp>(distance, stride);
}

std::vector<Operation*> constructsOf(omp::LoopNestOp nest) {
  std::vector<Operation*> constructs;
  Operation* parent = nest->getParentOp();
  for (; isa<omp::LoopWrapperInterface>(parent); parent = parent->getParentOp())
    constructs.insert(constructs.begin(), parent);
  if (auto parallel = dyn_cast<omp::ParallelOp>(parent);
      parallel && isa<omp::DistributeOp>(constructs.front()))
    constructs.insert(constructs.begin(), parent);
  return constructs;
}

Operation* teamOf(omp::LoopNestOp nest) {
  Operation* parent = nest;
  while (parent && !isa<omp::ParallelOp, omp::TeamsOp, omp::TargetOp>(parent))
    parent = parent->getParentOp();
  return llvm::isa_and_nonnull<omp::TargetOp>(parent) ? nullptr : parent;
}

std::vector<Operation*> endsOf(mlir::Region& body) {
  std::vector<Operation*> ends;
  for (mlir::Block& block : body)
    if (isa<omp::YieldOp>(block.back())) ends.push_back(&block.back());
  return ends;
}

std::vector<Counter> countersOf(omp::LoopNestOp nest) {
  omp::TargetOp launch = launchSizedBy(nest);
  std::vector<Counter> counters;
  for (auto [index, first, last, step] : llvm::zip(nest.getIVs(), nest.getLoopLowerBounds(),
                                                   nest.getLoopUpperBounds(), nest.getLoopSteps()))
    counters.push_back({index, boundInBody(first, nest, launch), boundInBody(last, nest, launch),
                        boundInBody(step, nest, launch)});
  return counters;
}

Value isLastIteration(Builder& builder, const std::vector<Counter>& counters) {
  Value is_last = builder.integer(1, 1);
  for (const Counter& loop : counters) {
    Value left = stepsBetween(builder, loop.index, loop.last, loop.step);
    Value none = builder.createIntegerConstant(builder.loc, left.getType(), 0);
    is_last = builder.make<arith::AndIOp>(
        is_last, builder.make<arith::CmpIOp>(arith::CmpIPredicate::eq, left, none));
  }
  return is_last;
}

Value iterationNumber(Builder& builder, const std::vector<Counter>& counters) {
  Value number = builder.integer(0, 64);
  for (const Counter& loop : counters) {
    auto wide = [&](Value value) { return builder.convert(value, builder.getI64Type()); };
    auto steps_to = [&](Value end) {
      return stepsBetween(builder, wide(loop.first), wide(end), wide(loop.step));
    };
    Value trips = builder.make<arith::AddIOp>(steps_to(loop.last), builder.integer(1, 64));
    number = builder.make<arith::AddIOp>(builder.make<arith::MulIOp>(number, trips),
                                         steps_to(loop.index));
  }
  return number;
}

void buildIf(Builder& builder, Value condition, llvm::function_ref<void()> build) {
  builder.genIfThen(builder.loc, condition).genThen(build).end();
}

hlfir::DeclareOp declareLike(Builder& builder, hlfir::DeclareOp variable) {
  Type type = valueType(variable.getBase().getType());
  Values length;
  if (auto string = dyn_cast<fir::CharacterType>(type))
    length.push_back(builder.index(string.getLen()));
  Value storage = builder.make<fir::AllocaOp>(type, "", nameOf(variable));
  return builder.make<hlfir::DeclareOp>(storage, variable.getUniqName(), Value(), length);
}

void assignVariable(Builder& builder, hlfir::DeclareOp from, hlfir::DeclareOp to) {
  hlfir::Entity source(from.getBase());
  if (attributesOf(to).isPointer()) return builder.store(builder.load(source), to.getBase());
  bool is_allocatable = attributesOf(to).isAllocatable();
  Value has_value = builder.integer(1, 1);
  if (is_allocatable)
    has_value =
        builder.genIsNotNullAddr(builder.loc, builder.make<fir::BoxAddrOp>(builder.load(source)));
  buildIf(builder, has_value, [&] {
    builder.make<hlfir::AssignOp>(
        hlfir::derefPointersAndAllocatables(builder.loc, builder,
                                            hlfir::loadTrivialScalar(builder.loc, builder, source)),
        to.getBase(), is_allocatable);
  });
}

void redirect(hlfir::DeclareOp from, hlfir::DeclareOp to, const std::vector<Operation*>& users) {
  for (Operation* user : users) {
    user->replaceUsesOfWith(from.getBase(), to.getBase());
    user->replaceUsesOfWith(from.getOriginalBase(), to.getOriginalBase());
  }
}

std::vector<Operation*> usersIn(mlir::Region& region, hlfir::DeclareOp variable) {
  llvm::SetVector<Operation*> users;
  for (Operation* user : variable->getUsers())
    if (region.isAncestor(user->getParentRegion())) users.insert(user);
  return {users.begin(), users.end()};
}

llvm::StringRef calleeName(fir::CallOp call) {
  return call.getCallee() ? call.getCallee()->getRootReference().getValue() : "";
}

mlir::func::FuncOp definitionOf(fir::CallOp call, Unit& unit) {
  auto callee = unit.symbols.lookup<mlir::func::FuncOp>(calleeName(call));
  return callee && !callee.isExternal() ? callee : nullptr;
}

bool reaches(Operation* root, Unit& unit, llvm::function_ref<bool(Operation*)> test) {
  llvm::SetVector<Operation*> roots;
  roots.insert(root);
  for (size_t next = 0; next < roots.size(); next++)
    for (Operation* op : nested(roots[next])) {
      if (test(op)) return true;
      if (auto call = dyn_cast<fir::CallOp>(op); call && definitionOf(call, unit))
        roots.insert(definitionOf(call, unit));
    }
  return false;
}

bool callsUnknownCode(Operation* op, Unit& unit) {
  if (isa<fir::DispatchOp>(op)) return true;
  auto call = dyn_cast<fir::CallOp>(op);
  if (!call || definitionOf(call, unit)) return false;
  auto flags = call.getProcedureAttrs();
  if (flags && fir::bitEnumContainsAny(*flags, fir::FortranProcedureFlagsEnum::pure)) return false;
  Operation* callee = unit.symbols.lookup(calleeName(call));
  return !callee || !callee->hasAttr(fir::FIROpsDialect::getFirRuntimeAttrName());
}

}  // namespace ferry::flang
