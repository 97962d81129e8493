// Flang counts the iterations of a `collapse` in the type of its indices, so with default integers
// the count wraps at 2^32. Unless its bounds are small constants, such a nest counts in 64 bits,
// as in C, and its body narrows the indices again.
#include <mlir/Dialect/Utils/StaticValueUtils.h>

#include "compiler/flang/fir/loops/nests.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

std::optional<int64_t> constantOf(Value bound) {
  Value on_host = targetOperandOf(bound);
  return mlir::getConstantIntValue(on_host ? on_host : bound);
}

bool mayWrap(omp::LoopNestOp nest) {
  if (nest.getCollapseNumLoops() < 2 || !nest.getIVs().front().getType().isInteger(32))
    return false;
  double most = 1;
  for (auto [first, last] : llvm::zip(nest.getLoopLowerBounds(), nest.getLoopUpperBounds())) {
    if (!constantOf(first) || !constantOf(last)) return true;
    most *= static_cast<double>(std::abs(*constantOf(last) - *constantOf(first)) + 1);
  }
  return most > INT32_MAX;
}

void widen(mlir::OpOperand& bound, Operation* outermost) {
  auto argument = dyn_cast<mlir::BlockArgument>(bound.get());
  if (!targetOperandOf(bound.get())) {
    Builder builder(outermost);
    return bound.set(builder.convert(bound.get(), builder.getI64Type()));
  }
  auto target = cast<omp::TargetOp>(argument.getOwner()->getParentOp());
  Builder builder(target);
  unsigned position = argument.getArgNumber() - argumentsOf(target).getHostEvalBlockArgsStart();
  mlir::OpOperand& on_host = target.getHostEvalVarsMutable()[position];
  on_host.set(builder.convert(on_host.get(), builder.getI64Type()));
  argument.setType(builder.getI64Type());
}

// On the host, the body may not use the bounds.
void widenBounds(omp::LoopNestOp nest, Operation* outermost) {
  for (mlir::OpOperand& bound : nest->getOpOperands()) widen(bound, outermost);
  Builder builder(&bodyOf(nest).front());
  for (Value index : nest.getIVs()) {
    index.setType(builder.getI64Type());
    Value narrow = builder.convert(index, builder.getI32Type());
    index.replaceAllUsesExcept(narrow, narrow.getDefiningOp());
  }
}

// Each loop counts from 0, so that only the product needs 64 bits. That saves a GPU's registers.
void widenCounts(omp::LoopNestOp nest, Operation* outermost) {
  using Predicate = arith::CmpIPredicate;
  constexpr auto kNoWrap = arith::IntegerOverflowFlags::nsw;
  Builder outside(outermost), inside(&bodyOf(nest).front());
  Values counts;
  for (auto [index, first, last, step] :
       llvm::zip(nest.getIVs(), nest.getLoopLowerBounds(), nest.getLoopUpperBounds(),
                 nest.getLoopSteps())) {
    Value zero = outside.integer(0, 32);
    Value is_empty = outside.select(outside.make<arith::CmpIOp>(Predicate::slt, step, zero),
                                    outside.make<arith::CmpIOp>(Predicate::slt, first, last),
                                    outside.make<arith::CmpIOp>(Predicate::slt, last, first));
    Value count = outside.make<arith::AddIOp>(stepsBetween(outside, first, last, step),
                                              outside.integer(1, 32));
    counts.push_back(
        outside.make<arith::ExtUIOp>(outside.getI64Type(), outside.select(is_empty, zero, count)));

    Value(index).setType(inside.getI64Type());
    auto number = inside.make<arith::TruncIOp>(inside.getI32Type(), index);
    number.setOverflowFlags(kNoWrap);
    Value offset = inside.make<arith::MulIOp>(number, step, kNoWrap);
    Value(index).replaceAllUsesExcept(inside.make<arith::AddIOp>(offset, first, kNoWrap), number);
  }
  nest.getLoopLowerBoundsMutable().assign(Values(counts.size(), outside.integer(0, 64)));
  nest.getLoopUpperBoundsMutable().assign(counts);
  nest.getLoopStepsMutable().assign(Values(counts.size(), outside.integer(1, 64)));
  nest.setLoopInclusive(false);
}

}  // namespace

// LLVM would redo the arithmetic on a narrowed index in 64 bits, with shifts, and forget that it
// cannot wrap. A limit that changes no value keeps it in 32.
void keepIndicesNarrow(Unit& unit) {
  for (omp::LoopNestOp nest : nested<omp::LoopNestOp>(unit.module))
    for (Value index : nest.getIVs()) {
      auto number = index.hasOneUse() ? dyn_cast<arith::TruncIOp>(*index.user_begin()) : nullptr;
      if (!number) continue;
      Builder builder(number->getNextNode());
      auto limited = builder.make<arith::MinUIOp>(number, builder.integer(-2, 32));
      number.getResult().replaceAllUsesExcept(limited, limited);
    }
}

void widenCollapsedLoops(Unit& unit) {
  for (omp::LoopNestOp nest : nested<omp::LoopNestOp>(unit.module)) {
    if (!mayWrap(nest)) continue;
    Operation* outermost = nest;
    while (isa<omp::LoopWrapperInterface>(outermost->getParentOp()))
      outermost = outermost->getParentOp();
    unit.onHost() ? widenBounds(nest, outermost) : widenCounts(nest, outermost);
  }
}

}  // namespace ferry::flang
