#include "compiler/flang/fir/maps/steps.h"

#include <llvm/ADT/TypeSwitch.h>

namespace ferry::flang {

StepWriter::StepWriter(Operation* directive, Unit& unit)
    : builder(directive),
      unit_(unit),
      is_deferred_(llvm::TypeSwitch<Operation*, bool>(directive)
                       .Case<omp::TargetOp, omp::TargetEnterDataOp, omp::TargetExitDataOp,
                             omp::TargetUpdateOp>([](auto op) { return op.getNowait(); })
                       .Default(false)) {}

std::vector<omp::MapInfoOp> StepWriter::write(const Steps& path, const ItemTraits& traits) {
  static_assert(role::kFortranStep == (abi::map::kLiteral | abi::map::kPrivate));
  MapFlags flags = traits.flags | MapFlags::literal | MapFlags::priv;
  std::vector<omp::MapInfoOp> items;
  for (const Step& step : path) {
    uint64_t bits = step.role | traits.role | (items.empty() ? role::kFirst : 0);
    items.push_back(makeMap(builder, disguise(step.address, builder.bytePointer()), flags,
                            traits.name, {makeBounds(builder, builder.index(bits))}));
  }
  items.back().setMapperIdAttr(traits.mapper);
  return items;
}

Value StepWriter::unlessAbsent(Value variable, const std::function<Value()>& address) {
  auto declaration = variable.getDefiningOp<hlfir::DeclareOp>();
  Type pointer = builder.bytePointer();
  if (!declaration || !attributesOf(declaration).isOptional())
    return builder.convert(address(), pointer);
  return builder.genIfOp(builder.loc, {pointer}, builder.isPresent(variable), true)
      .genThen([&] { builder.make<fir::ResultOp>(builder.convert(address(), pointer)); })
      .genElse([&] { builder.make<fir::ResultOp>(builder.zero(pointer)); })
      .getResults()
      .front();
}

Value StepWriter::addressOfData(Value variable) {
  return unlessAbsent(variable, [&] {
    return hlfir::genVariableRawAddress(builder.loc, builder, hlfir::Entity(variable));
  });
}

Value StepWriter::describe(Value variable) {
  return unlessAbsent(variable, [&] {
    Value box = builder.loadIfRef(
        builder.loc, isDescriptorReference(variable.getType())
                         ? variable
                         : hlfir::genVariableBox(builder.loc, builder, hlfir::Entity(variable)));
    // The runtime attaches only a descriptor that says it is a pointer's or an allocatable's.
    if (!cast<fir::BaseBoxType>(box.getType()).isAssumedRank())
      box = builder.make<fir::ReboxOp>(
          fir::wrapInClassOrBoxType(valueType(box.getType()), fir::isPolymorphicType(box.getType()),
                                    fir::isAssumedType(box.getType())),
          box, Value(), Value());
    return copyOf(box);
  });
}

Value StepWriter::copyOf(Value descriptor) {
  return unlessAbsent(descriptor, [&] {
    Value copy = builder.local(descriptor.getType());
    builder.store(descriptor, copy);
    return lasting(copy);
  });
}

Value StepWriter::lasting(Value temporary, int64_t bytes) {
  if (!is_deferred_) return temporary;
  Values arguments = {builder.convert(temporary, builder.bytePointer()), builder.integer(bytes, 64),
                      builder.integer(kept_++, 64)};
  return builder.call(unit_, "__ferry_next_task_keeps", arguments, builder.bytePointer())
      .getResult(0);
}

Value StepWriter::disguise(Value address, Type type) {
  return builder.convert(builder.convert(address, builder.getI64Type()), type);
}

}  // namespace ferry::flang
