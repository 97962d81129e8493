// A descriptor of derived type points to a description of that type. In one that came from the host
// that is the host's, which a device cannot read and which equals none of its own.
//
// Where the type is known, code that hands the descriptor to Fortran's runtime names the device's
// description instead. For a polymorphic value, the region gets the host's address of each type
// that this file knows, and finds the device's by comparing.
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

class Region {
 public:
  Region(omp::TargetOp target, const std::vector<fir::TypeInfoOp>& types)
      : target_(target), types_(types) {}

  void translate(mlir::OpOperand& use) {
    Type type = use.get().getType();
    auto box = dyn_cast<fir::ClassType>(type);
    if (!box || box.isAssumedRank() || !isa<fir::RecordType>(elementType(type)) ||
        isResultOf<fir::EmboxOp, fir::AbsentOp>(use.get()) ||
        hlfir::Entity(use.get()).mayBeOptional())
      return;
    Builder builder(use.getOwner());
    Value copy = builder.local(type);
    builder.store(use.get(), copy);
    Value word = descriptionIn(builder, copy), given = loadWord(builder, word), own = given;
    for (fir::TypeInfoOp candidate : types_) {
      if (!extends(candidate.getRecordType(), elementType(type))) continue;
      Value is_it = builder.make<arith::CmpIOp>(arith::CmpIPredicate::eq, given,
                                                onHost(candidate.getRecordType()));
      own = builder.select(is_it, descriptionOf(builder, candidate.getRecordType()), own);
    }
    storeWord(builder, own, word);
    use.set(builder.load(copy));
  }

 private:
  bool extends(fir::RecordType type, Type ancestor) const {
    auto info = llvm::find_if(types_, [&](fir::TypeInfoOp one) { return one.getType() == type; });
    fir::RecordType parent =
        info == types_.end() ? nullptr : fir::TypeInfoOp(*info).getIfParentType();
    return type == ancestor || (parent && extends(parent, ancestor));
  }

  Value onHost(Type record) {
    Value& address = on_host_[record];
    if (Builder outside(target_); !address)
      address = passValue(target_, descriptionOf(outside, record));
    return address;
  }

  omp::TargetOp target_;
  const std::vector<fir::TypeInfoOp>& types_;
  llvm::DenseMap<Type, Value> on_host_;
};

}  // namespace

void translatePolymorphicValues(Unit& unit) {
  std::vector<fir::TypeInfoOp> types(unit.module.getBody()->op_begin<fir::TypeInfoOp>(),
                                     unit.module.getBody()->op_end<fir::TypeInfoOp>());
  for (omp::TargetOp target : nested<omp::TargetOp>(unit.module)) {
    Region region(target, types);
    for (Operation* op : nested(target))
      if (isa<fir::SelectTypeOp, fir::DispatchOp, fir::CallOp>(op))
        for (mlir::OpOperand& use : op->getOpOperands()) region.translate(use);
  }
}

void useOwnTypeDescriptions(Unit& unit) {
  for (Operation* op : nested(unit.module)) {
    if (isa<hlfir::AssignOp>(op))
      for (mlir::OpOperand& use : op->getOpOperands()) useOwnDescription(use, unit);
    auto call = dyn_cast<fir::CallOp>(op);
    if (!call || !call.getCallee() ||
        !call.getCallee()->getRootReference().getValue().starts_with("_FortranA"))
      continue;
    for (Value argument : call.getArgs())
      if (auto conversion = argument.getDefiningOp<fir::ConvertOp>())
        useOwnDescription(conversion.getValueMutable(), unit);
  }
}

}  // namespace ferry::flang
