#include "compiler/flang/fir/maps/defaults.h"

namespace ferry::flang {
namespace {

bool onlyTakesShape(mlir::OpOperand& use, Unit& unit) {
  Operation* user = use.getOwner();
  auto all_molds = [&](mlir::ValueRange values) {
    return llvm::all_of(values, [&](Value value) { return isOnlyMold(value, unit); });
  };
  if (isa<fir::BoxDimsOp, fir::BoxEleSizeOp, fir::IsPresentOp>(user)) return true;
  if (isa<hlfir::DeclareOp, fir::EmboxOp, fir::ReboxOp>(user)) return all_molds(user->getResults());
  if (auto load = dyn_cast<fir::LoadOp>(user))
    return isDescriptor(load.getType()) && all_molds(load.getResult());
  if (auto store = dyn_cast<fir::StoreOp>(user))
    return descriptorPutIn(store.getMemref()) &&
           (store.getMemref() == use.get() || all_molds(store.getMemref()));
  std::vector<Private> copies = privatesOf(user);
  std::erase_if(copies, [&](const Private& copy) { return copy.original() != use.get(); });
  return !copies.empty() && !copies.front().isFirstprivate(unit);
}

Category categoryOf(hlfir::DeclareOp variable) {
  if (attributesOf(variable).isPointer()) return kPointer;
  if (attributesOf(variable).isAllocatable()) return kAllocatable;
  return isNumeric(valueType(variable.getBase().getType())) ? kScalar : kAggregate;
}

}  // namespace

bool isOnlyMold(Value variable, Unit& unit) {
  return llvm::all_of(variable.getUses(),
                      [&](mlir::OpOperand& use) { return onlyTakesShape(use, unit); });
}

void requireDefault(omp::TargetOp target, hlfir::DeclareOp variable, Unit& unit) {
  const DirectiveFacts& facts = unit.facts.of(locationOf(target));
  if ((facts.need_clauses & categoryOf(variable)) && !facts.privates.contains(nameOf(variable)))
    failAt(locationOf(target),
           "this region uses '{}', which defaultmap(none) leaves with no default; name it in a "
           "'map', 'private' or 'firstprivate' clause",
           nameOf(variable));
}

}  // namespace ferry::flang
