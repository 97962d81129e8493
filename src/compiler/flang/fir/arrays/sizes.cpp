#include "compiler/flang/fir/arrays/sizes.h"

#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

std::string countName(hlfir::DeclareOp variable) { return "size(" + nameOf(variable) + ")"; }

// The descriptor, or its address, outside the target region; null if there is none.
Value onHost(hlfir::DeclareOp inside) {
  Value variable = targetOperandOf(inside.getMemref());
  if (!variable) return {};
  if (auto map = variable.getDefiningOp<omp::MapInfoOp>()) variable = map.getVarPtr();
  if (isDescriptorReference(variable.getType())) return variable;
  hlfir::DeclareOp outside = declarationOf(variable);
  return outside && isDescriptor(outside.getBase().getType()) ? outside.getBase() : Value();
}

void passCount(omp::TargetOp target, Value array, const std::string& name) {
  Builder builder(target);
  Value bytes = spanOf(builder, array).bytes, variable = builder.local(builder.getI64Type());
  builder.store(builder.make<arith::DivSIOp>(bytes, builder.integer(Parts(array).bytes, 64)),
                variable);
  passByValue(target, variable, name);
}

}  // namespace

Parts::Parts(Value array) : type(elementType(array.getType())) {
  if (auto complex = dyn_cast<mlir::ComplexType>(type)) type = complex.getElementType();
  if (type.isSignlessInteger(32) || type.isF32()) bytes = 4;
  if (type.isSignlessInteger(64) || type.isF64()) bytes = 8;
}

Span spanOf(Builder& builder, Value array) {
  Value box = builder.loadIfRef(builder.loc, array);
  Value zero = builder.index(0), one = builder.index(1), low = zero, filled = one;
  Value high = builder.make<fir::BoxEleSizeOp>(builder.getIndexType(), box);
  for (int i = 0; i < rankOf(array.getType()); i++) {
    auto dimension = builder.make<fir::BoxDimsOp>(box, builder.index(i));
    Value reach = builder.make<arith::MulIOp>(
        builder.make<arith::SubIOp>(dimension.getExtent(), one), dimension.getByteStride());
    low = builder.make<arith::AddIOp>(low, builder.make<arith::MinSIOp>(reach, zero));
    high = builder.make<arith::AddIOp>(high, builder.make<arith::MaxSIOp>(reach, zero));
    filled = builder.make<arith::MinSIOp>(
        filled, builder.make<arith::MaxSIOp>(dimension.getExtent(), zero));
  }
  Value bytes = builder.make<arith::MulIOp>(builder.make<arith::SubIOp>(high, low), filled);
  return {builder.convert(builder.make<fir::BoxAddrOp>(box), builder.bytePointer()),
          builder.convert(low, builder.getI64Type()), builder.convert(bytes, builder.getI64Type())};
}

bool hasUnknownSize(Value array) {
  auto type = dyn_cast<fir::SequenceType>(valueType(array.getType()));
  return type && type.hasDynamicExtents();
}

void passArrayCounts(Unit& unit) {
  for (omp::TeamsOp teams : nested<omp::TeamsOp>(unit.module)) {
    auto target = dyn_cast<omp::TargetOp>(teams->getParentOp());
    for (const Reduction& reduction : reductionsOf(teams)) {
      Value array = reduction.original();
      hlfir::DeclareOp variable = declarationOf(array);
      if (!target || !variable || !hasUnknownSize(array) || !Parts(array).areReal() ||
          Parts(array).bytes == 0 || reduction.isMinOrMax())
        continue;
      if (Value outside = onHost(variable)) passCount(target, outside, countName(variable));
    }
  }
}

Value hostCountOf(const Reduction& of_teams) {
  hlfir::DeclareOp variable = declarationOf(of_teams.original());
  auto target = dyn_cast<omp::TargetOp>(of_teams.construct->getParentOp());
  if (!variable || !target) return {};
  for (Value argument : argumentsOf(target).getMapBlockArgs())
    if (mapOf(argument).getName() == countName(variable)) return argument;
  return {};
}

}  // namespace ferry::flang
