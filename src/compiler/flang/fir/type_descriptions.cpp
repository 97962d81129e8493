// A descriptor of derived type points to a description of that type. In one that came from the host
// that is the host's, which a device cannot read and which equals none of its own.
//
// Where the type is known, code that hands the descriptor to Fortran's runtime names the device's
// description instead. For a polymorphic value, whatever asks for its type first looks up the
// device's: see passes/fortran/type_descriptions.cpp.
#include "compiler/passes/fortran/type_descriptions.h"
#include "abi/fortran_descriptor.h"
#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/descriptor_words.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

Value descriptionOf(Builder& builder, Type record) {
  return builder.convert(builder.make<fir::TypeDescOp>(mlir::TypeAttr::get(record)),
                         builder.getI64Type());
}

// The word after the dimensions of the descriptor at that address.
Value descriptionIn(Builder& builder, Value descriptor) {
  int64_t offset = abi::fortran::Descriptor::addendumAt(rankOf(descriptor.getType()));
  Value address = builder.make<arith::AddIOp>(builder.convert(descriptor, builder.getI64Type()),
                                              builder.integer(offset, 64));
  return builder.convert(address, builder.getRefType(builder.getI64Type()));
}

void useOwnDescription(mlir::OpOperand& use, Unit& unit) {
  Value value = use.get();
  Type record = elementType(value.getType());
  if (!isa<fir::BoxType>(fir::unwrapRefType(value.getType())) || !isa<fir::RecordType>(record) ||
      isResultOf<fir::EmboxOp>(value) || unit.facts.requires_unified_memory)
    return;
  Builder builder(use.getOwner());
  Type plain_box = fir::BoxType::get(valueType(value.getType()));
  if (isDescriptorReference(value.getType()))
    storeWord(builder, descriptionOf(builder, record), descriptionIn(builder, value));
  else if (isa<hlfir::AssignOp>(use.getOwner()) || value.getType() == plain_box)
    use.set(builder.make<fir::ReboxOp>(plain_box, value, Value(), Value()));
}

void lookUpOwnDescription(mlir::OpOperand& use, Unit& unit) {
  Value value = use.get();
  auto box = dyn_cast<fir::ClassType>(value.getType());
  auto made_here = value.getDefiningOp<fir::EmboxOp>();
  if (!box || box.isAssumedRank() || isResultOf<fir::AbsentOp>(value) ||
      (made_here && !made_here.getSourceBox()))
    return;
  Builder builder(use.getOwner());
  Value copy = builder.local(box);
  builder.store(value, copy);
  Value word = descriptionIn(builder, copy);
  Value given = builder.convert(loadWord(builder, word), builder.bytePointer());
  Value own = builder.call(unit, passes::kOwnDescription.str(), {given}, builder.bytePointer())
                  .getResult(0);
  storeWord(builder, builder.convert(own, builder.getI64Type()), word);
  use.set(builder.load(copy));
}

}  // namespace

void useOwnTypeDescriptions(Unit& unit) {
  for (Operation* op : nested(unit.module)) {
    if (isa<hlfir::AssignOp>(op))
      for (mlir::OpOperand& use : op->getOpOperands()) useOwnDescription(use, unit);
    if (isa<fir::SelectTypeOp, fir::DispatchOp>(op))
      lookUpOwnDescription(op->getOpOperand(0), unit);
    auto call = dyn_cast<fir::CallOp>(op);
    llvm::StringRef callee =
        call && call.getCallee() ? call.getCallee()->getRootReference().getValue() : "";
    if (!callee.starts_with("_FortranA")) continue;
    for (Value argument : call.getArgs())
      if (auto conversion = argument.getDefiningOp<fir::ConvertOp>()) {
        useOwnDescription(conversion.getValueMutable(), unit);
        if (isa<fir::ClassType>(conversion.getValue().getType()) &&
            !hlfir::Entity(conversion.getValue()).mayBeOptional())
          lookUpOwnDescription(conversion.getValueMutable(), unit);
      }
  }
}

}  // namespace ferry::flang
