#include "compiler/flang/fir/arrays/overlap.h"

#include <algorithm>

#include "compiler/flang/fir/constructs.h"

namespace ferry::flang {
namespace {

bool isTarget(Place& place) {
  return place.through_pointer || attributesOf(place.variable).isTarget();
}

bool mayAlias(Place& a, Place& b) {
  if (a.variable != b.variable || a.through_pointer || b.through_pointer)
    return (isTarget(a) && isTarget(b)) || a.variable == b.variable;
  auto [in_a, in_b] = std::ranges::mismatch(a.components, b.components);
  return in_a == a.components.end() || in_b == b.components.end();
}

// What the address is a part of, or another name for; null if nothing.
Value whole(Value address) {
  auto variable = address.getDefiningOp<hlfir::DeclareOp>();
  if (!variable) return containerOf(address);
  omp::MapInfoOp map = mapOf(variable.getMemref());
  return map ? map.getVarPtr() : variable.getMemref();
}

bool isLeftSide(Value array, Value lhs) {
  if (!isDescriptorReference(lhs.getType())) return isSame(array, lhs);
  auto load = array.getDefiningOp<fir::LoadOp>();
  return load && isSame(load.getMemref(), lhs);
}

// In an elemental, a subscript is its index, plus an offset if the lower bound is not 1.
bool isOwnElement(Value address, Value lhs) {
  auto element = address.getDefiningOp<hlfir::DesignateOp>();
  auto elemental = element ? dyn_cast<hlfir::ElementalOp>(element->getParentOp()) : nullptr;
  auto follows = [](Value subscript, Value index) {
    auto sum = subscript.getDefiningOp<arith::AddIOp>();
    return subscript == index || (sum && sum.getLhs() == index);
  };
  return elemental && isLeftSide(element.getMemref(), lhs) &&
         llvm::equal(element.getIndices(), elemental.getIndices(), follows);
}

bool onlyComputesAddress(Operation* op) {
  if (auto load = dyn_cast<fir::LoadOp>(op)) return isDescriptor(load.getType());
  return isa<hlfir::DesignateOp, fir::BoxDimsOp, fir::BoxAddrOp, fir::ReboxOp, fir::ConvertOp>(op);
}

}  // namespace

bool isSame(Value a, Value b) {
  if (a == b) return true;
  Operation *x = a.getDefiningOp(), *y = b.getDefiningOp();
  return x && y && a.getType() == b.getType() && x->getName() == y->getName() &&
         !isa<hlfir::DeclareOp, fir::CallOp, fir::AllocaOp>(x) && x->getNumRegions() == 0 &&
         x->getAttrDictionary() == y->getAttrDictionary() &&
         cast<mlir::OpResult>(a).getResultNumber() == cast<mlir::OpResult>(b).getResultNumber() &&
         llvm::equal(x->getOperands(), y->getOperands(), isSame);
}

Place::Place(Value address) {
  for (; address; address = whole(address)) {
    auto box = dyn_cast<fir::BaseBoxType>(address.getType());
    through_pointer |= isa<fir::PointerType>(box ? box.getEleTy() : address.getType());
    if (auto declaration = address.getDefiningOp<hlfir::DeclareOp>()) variable = declaration;
    if (auto part = address.getDefiningOp<hlfir::DesignateOp>(); part && part.getComponent())
      components.insert(components.begin(), part.getComponent()->getValue());
  }
}

bool readsWhatItOverwrites(hlfir::AssignOp assign, std::vector<Operation*> ops) {
  Value lhs = assign.getLhs();
  Place written(lhs);
  if (!written.variable) return true;
  for (Operation* op : std::vector(ops)) llvm::append_range(ops, nested(op));
  bool transposes = llvm::any_of(ops, llvm::IsaPred<hlfir::TransposeOp>);
  auto conflicts = [&](Value read) {
    if (isNumeric(read.getType())) return false;
    Place place(read);
    return place.variable && mayAlias(place, written) && (transposes || !isOwnElement(read, lhs));
  };
  return conflicts(assign.getRhs()) || llvm::any_of(ops, [&](Operation* op) {
           return op != assign && !onlyComputesAddress(op) &&
                  llvm::any_of(op->getOperands(), conflicts);
         });
}

}  // namespace ferry::flang
