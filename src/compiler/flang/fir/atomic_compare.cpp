// Turns the marker that stands for `atomic compare` (tree/directives/atomic_compare.cpp) into an
// atomic update that keeps the old value unless the comparison holds:
//
//   omp.atomic.capture { before = x;  x = x == expected ? desired : x }
#include "compiler/flang/fir/markers.h"
#include "compiler/flang/fir/missing_clauses.h"

namespace ferry::flang {
namespace {

using markers::Relation;

// As Fortran compares numbers of different types.
Type commonType(Type first, Type second) {
  auto breadth = [](Type type) {
    auto complex = dyn_cast<mlir::ComplexType>(type);
    Type part = complex ? complex.getElementType() : type;
    return std::pair(isa<mlir::FloatType>(part), part.getIntOrFloatBitWidth());
  };
  Type wider = breadth(first) < breadth(second) ? second : first;
  bool is_complex = fir::isa_complex(first) || fir::isa_complex(second);
  return is_complex && !fir::isa_complex(wider) ? mlir::ComplexType::get(wider) : wider;
}

Value compare(Builder& builder, Value left, Value right, Relation relation) {
  Type type = isa<fir::LogicalType>(left.getType()) ? builder.getI1Type()
                                                    : commonType(left.getType(), right.getType());
  left = builder.convertWithSemantics(builder.loc, type, left);
  right = builder.convertWithSemantics(builder.loc, type, right);
  using Integer = arith::CmpIPredicate;
  using Real = arith::CmpFPredicate;
  auto pick = [&](auto equal, auto less, auto greater) {
    return relation == Relation::Equal ? equal : relation == Relation::Less ? less : greater;
  };
  if (fir::isa_complex(type)) return builder.make<fir::CmpcOp>(Real::OEQ, left, right);
  if (isa<mlir::FloatType>(type))
    return builder.make<arith::CmpFOp>(pick(Real::OEQ, Real::OLT, Real::OGT), left, right);
  return builder.make<arith::CmpIOp>(pick(Integer::eq, Integer::slt, Integer::sgt), left, right);
}

void lower(fir::CallOp marker) {
  mlir::OperandRange arguments = marker.getArgs();
  if (!llvm::all_of(arguments.take_front(3),
                    [](Value value) { return isNumeric(fir::unwrapRefType(value.getType())); }))
    failAt(locationOf(marker), "'atomic compare' takes only scalar numbers and logical values");
  Value x = arguments[0], before = arguments[3], after = arguments[4];
  Type type = fir::unwrapRefType(x.getType());
  // The variable was read only to give the other two its type.
  for (Operation* user : llvm::to_vector(declarationOf(x).getBase().getUsers()))
    if (auto load = dyn_cast<fir::LoadOp>(user)) {
      load.replaceAllUsesWith(Builder(load).zero(type));
      load.erase();
    }

  Builder builder(marker);
  Value expected = builder.load(arguments[1]);
  Value desired = builder.convertWithSemantics(builder.loc, type, builder.load(arguments[2]));
  auto next = [&](Value old) {
    return builder.select(
        compare(builder, old, expected, static_cast<Relation>(constantOf(arguments[5]))), desired,
        old);
  };
  auto order = omp::ClauseMemoryOrderKindAttr::get(
      marker.getContext(), constantOf(arguments[6]) != 0 ? omp::ClauseMemoryOrderKind::Seq_cst
                                                         : omp::ClauseMemoryOrderKind::Relaxed);
  builder.createBlock(&builder.make<omp::AtomicCaptureOp>(mlir::IntegerAttr(), order).getRegion());
  builder.make<omp::AtomicReadOp>(x, before, mlir::TypeAttr::get(type), mlir::IntegerAttr(),
                                  omp::ClauseMemoryOrderKindAttr());
  auto update = builder.make<omp::AtomicUpdateOp>(x, omp::AtomicControlAttr(), mlir::IntegerAttr(),
                                                  omp::ClauseMemoryOrderKindAttr());
  builder.make<omp::TerminatorOp>();
  builder.make<omp::YieldOp>(
      next(builder.createBlock(&update.getRegion(), {}, {type}, {builder.loc})->getArgument(0)));
  builder.setInsertionPoint(marker);
  builder.store(next(builder.load(before)), after);
}

}  // namespace

void lowerAtomicComparisons(Unit& unit) { lowerMarkers(unit, markers::kCompareAndSwap, lower); }

}  // namespace ferry::flang
