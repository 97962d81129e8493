// Marks the descriptors that a region only reads: see llvm/fixed_descriptors.h.
#include "compiler/flang/llvm/fixed_descriptors.h"

#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

// An optional argument may have no descriptor at all.
bool isOnlyRead(Value descriptor) {
  return llvm::all_of(descriptor.getUsers(), [&](Operation* user) {
    auto variable = dyn_cast<hlfir::DeclareOp>(user);
    if (variable && attributesOf(variable).isOptional()) return false;
    if (isDescriptor(descriptor.getType())) return true;
    return variable ? llvm::all_of(variable.getResults(), isOnlyRead) : isa<fir::LoadOp>(user);
  });
}

// Other types have more in their descriptors.
bool isFixed(Value argument) {
  Type type = argument.getType();
  return isDescriptor(fir::unwrapRefType(type)) && !argument.use_empty() && rankOf(type) > 0 &&
         isNumeric(elementType(type)) && !fir::isa_volatile_type(type) && isOnlyRead(argument);
}

}  // namespace

void markFixedDescriptors(Unit& unit) {
  for (omp::TargetOp target : nested<omp::TargetOp>(unit.module)) {
    Builder builder(&bodyOf(target).front());
    for (Value argument : argumentsOf(target).getMapBlockArgs()) {
      if (!isFixed(argument)) continue;
      bool is_box = isDescriptor(argument.getType());
      Type any = is_box ? fir::BoxType::get(builder.getNoneType()) : builder.bytePointer();
      builder.call(
          unit, is_box ? kFixedBox : kFixedReference,
          {builder.convert(argument, any), builder.integer(rankOf(argument.getType()), 64)});
    }
  }
}

}  // namespace ferry::flang
