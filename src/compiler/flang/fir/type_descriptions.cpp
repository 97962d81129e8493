// A descriptor of derived type points to a description of that type. In one that came from the host
// that is the host's, which a device cannot read and which equals none of its own.
//
// Where the type is known, code that hands the descriptor to Fortran's runtime names the device's
// description instead. For a polymorphic value, whatever asks for its type first looks up the
// device's: see passes/fortran/type_descriptions.cpp. A polymorphic pointer that may outlast the
// kernel gets the host's, since the host or another binary's kernel may be the next to ask.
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

void translateDescription(Builder& builder, Value descriptor, llvm::StringRef question,
                          Unit& unit) {
  Value word = descriptionIn(builder, descriptor);
  Value given = builder.convert(loadWord(builder, word), builder.bytePointer());
  Value answer = builder.call(unit, question.str(), {given}, builder.bytePointer()).getResult(0);
  storeWord(builder, builder.convert(answer, builder.getI64Type()), word);
}

void useHostDescription(Value pointer, Operation* assignment, Unit& unit) {
  auto box = dyn_cast<fir::ClassType>(fir::unwrapRefType(pointer.getType()));
  auto variable = pointer.getDefiningOp<hlfir::DeclareOp>();
  if (!box || !box.isPointer() || box.isAssumedRank() ||
      isResultOf<fir::AllocaOp>(variable ? variable.getMemref() : pointer))
    return;
  Builder builder(assignment->getNextNode());
  translateDescription(builder, pointer, passes::kHostDescription, unit);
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
  translateDescription(builder, copy, passes::kOwnDescription, unit);
  use.set(builder.load(copy));
}

}  // namespace

void useOwnTypeDescriptions(Unit& unit) {
  for (Operation* op : nested(unit.module)) {
    if (isa<hlfir::AssignOp>(op))
      for (mlir::OpOperand& use : op->getOpOperands()) useOwnDescription(use, unit);
    if (isa<fir::SelectTypeOp, fir::DispatchOp>(op))
      lookUpOwnDescription(op->getOpOperand(0), unit);
    if (auto store = dyn_cast<fir::StoreOp>(op)) useHostDescription(store.getMemref(), op, unit);
    auto call = dyn_cast<fir::CallOp>(op);
    llvm::StringRef callee =
        call && call.getCallee() ? call.getCallee()->getRootReference().getValue() : "";
    if (!callee.starts_with("_FortranA")) continue;
    if (callee == "_FortranAPointerAssociate")
      if (auto conversion = call.getArgs()[0].getDefiningOp<fir::ConvertOp>())
        useHostDescription(conversion.getValue(), op, unit);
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
