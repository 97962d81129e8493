// Lowers `use_device_addr` and `use_device_ptr`: the body of the `target data` asks the runtime for
// each device address, and gets a variable, a descriptor or a c_ptr that holds it.
//
// Flang takes the device address of an array's data for that of its descriptor, looks up a c_ptr's
// own address instead of its value, and skips the body when the `if` clause is false.
#include "compiler/flang/fir/descriptor_words.h"
#include "compiler/flang/fir/maps/directive_device.h"
#include "compiler/flang/fir/maps/steps.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

Value onDevice(Builder& builder, Value address, Value device, Unit& unit) {
  Type pointer = builder.bytePointer();
  fir::CallOp call = builder.call(unit, "__ferry_device_address",
                                  {builder.convert(address, pointer), device}, pointer);
  return builder.convert(call.getResult(0), address.getType());
}

// A copy of a descriptor or a c_ptr. Each starts with the address.
Value redirectedCopy(Builder& builder, Value original, Value device, Unit& unit) {
  Value value = builder.loadIfRef(builder.loc, original), copy = builder.local(value.getType());
  builder.store(value, copy);
  storeWord(builder, onDevice(builder, loadWord(builder, copy), device, unit), copy);
  return isDescriptor(original.getType()) ? builder.load(copy) : copy;
}

Value redirect(Builder& builder, omp::MapInfoOp map, Type type, bool is_pointer, Value device,
               Unit& unit) {
  Value variable = map.getVarPtr();
  if (isDescriptor(type) && isResultOf<fir::BoxAddrOp>(variable)) variable = containerOf(variable);
  if (!isDescriptor(fir::unwrapRefType(type)) &&
      !(is_pointer && fir::isa_builtin_cptr_type(valueType(type))))
    return builder.convert(onDevice(builder, variable, device, unit), type);
  return builder.genIfOp(builder.loc, {type}, builder.isPresent(variable), true)
      .genThen([&] {
        builder.make<fir::ResultOp>(
            builder.convert(redirectedCopy(builder, variable, device, unit), type));
      })
      .genElse([&] { builder.make<fir::ResultOp>(builder.make<fir::AbsentOp>(type).getResult()); })
      .getResults()
      .front();
}

void lower(omp::TargetDataOp data, Unit& unit) {
  Value device = deviceOf(data);
  Builder builder(&bodyOf(data).front());
  llvm::SmallVector<std::pair<Value, mlir::BlockArgument>> items;
  argumentsOf(data).getBlockArgsPairs(items);
  for (auto [item, argument] : items) {
    bool is_pointer = llvm::is_contained(data.getUseDevicePtrVars(), item);
    argument.replaceAllUsesWith(redirect(builder, item.getDefiningOp<omp::MapInfoOp>(),
                                         argument.getType(), is_pointer, device, unit));
  }
  data.getUseDeviceAddrVarsMutable().clear();
  data.getUseDevicePtrVarsMutable().clear();
  bodyOf(data).eraseArguments(0, items.size());
  if (!data.getMapVars().empty()) return;
  // The construct needs some clause.
  Builder outside(data);
  Value nothing = outside.zero(outside.bytePointer());
  data.getMapVarsMutable().append(makeMap(outside, nothing, MapFlags::storage).getResult());
}

}  // namespace

void lowerDeviceAddresses(Unit& unit) {
  for (omp::TargetDataOp data : nested<omp::TargetDataOp>(unit.module))
    if (bodyOf(data).getNumArguments() != 0) lower(data, unit);
}

}  // namespace ferry::flang
