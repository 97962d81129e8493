// Repairs around Flang's offloading of `do concurrent`.
#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

// The maps that users write, or imply, have the names of the source.
bool comesFromDoConcurrent(omp::MapInfoOp map) {
  return map.getName().value_or("").starts_with("_Q");
}

bool mayBeWritten(Value address) {
  return llvm::any_of(address.getUsers(), [&](Operation* user) {
    if (isa<hlfir::DeclareOp, hlfir::DesignateOp, fir::ConvertOp>(user))
      return llvm::any_of(user->getResults(), mayBeWritten);
    if (auto assign = dyn_cast<hlfir::AssignOp>(user)) return assign.getLhs() == address;
    if (auto store = dyn_cast<fir::StoreOp>(user)) return store.getMemref() == address;
    return isa<fir::CallOp, omp::TeamsOp>(user);  // which reduces it
  });
}

using Operator = fir::ReduceOperationEnum;

// The operator's identity.
mlir::TypedAttr startOf(Operator kind, Type type) {
  if (auto real = dyn_cast<mlir::FloatType>(type))
    return mlir::FloatAttr::get(
        real, llvm::APFloat::getLargest(real.getFloatSemantics(), kind == Operator::MAX));
  unsigned bits = type.getIntOrFloatBitWidth();
  llvm::APInt value = kind == Operator::MAX    ? llvm::APInt::getSignedMinValue(bits)
                      : kind == Operator::MIN  ? llvm::APInt::getSignedMaxValue(bits)
                      : kind == Operator::IAND ? llvm::APInt::getAllOnes(bits)
                                               : llvm::APInt::getZero(bits);
  return mlir::IntegerAttr::get(type, value);
}

Value combine(Builder builder, Operator kind, Value a, Value b) {
  bool is_real = isa<mlir::FloatType>(a.getType());
  if (kind == Operator::MAX && is_real) return builder.make<arith::MaxNumFOp>(a, b);
  if (kind == Operator::MIN && is_real) return builder.make<arith::MinNumFOp>(a, b);
  if (kind == Operator::MAX) return builder.make<arith::MaxSIOp>(a, b);
  if (kind == Operator::MIN) return builder.make<arith::MinSIOp>(a, b);
  if (kind == Operator::IAND) return builder.make<arith::AndIOp>(a, b);
  if (kind == Operator::IOR) return builder.make<arith::OrIOp>(a, b);
  return builder.make<arith::XOrIOp>(a, b);
}

// A copy of `shared`, for this operator.
mlir::Attribute declare(fir::DeclareReductionOp shared, Operator kind, Unit& unit) {
  std::string name = fir::stringifyReduceOperationEnum(kind) + "_" + shared.getSymName().str();
  if (unit.symbols.lookup(name)) return mlir::FlatSymbolRefAttr::get(shared.getContext(), name);
  fir::DeclareReductionOp own = shared.clone();
  own.setSymName(name);
  unit.symbols.insert(own, shared->getIterator());
  Type type = elementType(own.getType());
  for (Operation* op : nested(own)) {
    if (op->getNumResults() != 1 || op->getResult(0).getType() != type) continue;
    if (auto start = dyn_cast<arith::ConstantOp>(op)) start.setValueAttr(startOf(kind, type));
    if (!isa<arith::MaxNumFOp, arith::MinNumFOp, arith::MaxSIOp, arith::MinSIOp, arith::AndIOp,
             arith::OrIOp, arith::XOrIOp>(op))
      continue;
    op->getResult(0).replaceAllUsesWith(
        combine(Builder(op), kind, op->getOperand(0), op->getOperand(1)));
    op->erase();
  }
  return mlir::FlatSymbolRefAttr::get(own.getSymNameAttr());
}

}  // namespace

// Flang gives `min`, `max`, `iand`, `ior` and `ieor` one symbol for each type, so all of them do
// what the first in the file does. Each gets its own.
void nameConcurrentReductions(Unit& unit) {
  for (fir::DoConcurrentLoopOp loop : nested<fir::DoConcurrentLoopOp>(unit.module)) {
    if (!loop.getReduceSyms()) continue;
    auto names = llvm::to_vector(loop.getReduceSymsAttr());
    for (auto [name, kind] : llvm::zip(names, loop.getReduceAttrsAttr())) {
      mlir::StringAttr shared = cast<mlir::SymbolRefAttr>(name).getRootReference();
      if (shared.getValue().starts_with("other_"))
        name = declare(unit.symbols.lookup<fir::DeclareReductionOp>(shared),
                       cast<fir::ReduceAttr>(kind).getReduceOperation(), unit);
    }
    loop.setReduceSymsAttr(mlir::ArrayAttr::get(loop.getContext(), names));
  }
}

// Flang passes every scalar by value. The result of a `reduce` is then lost, and so is any other
// assignment. Such scalars are mapped both ways.
void mapConcurrentScalars(Unit& unit) {
  for (omp::TargetOp target : nested<omp::TargetOp>(unit.module)) {
    for (Value argument : argumentsOf(target).getMapBlockArgs()) {
      omp::MapInfoOp map = mapOf(argument);
      if (!comesFromDoConcurrent(map) || !isByValue(map) || !mayBeWritten(argument)) continue;
      map.setMapCaptureType(omp::VariableCaptureKind::ByRef);
      map.setMapType(map.getMapType() | MapFlags::to | MapFlags::from);
    }
  }
}

}  // namespace ferry::flang
