#include "compiler/flang/fir/maps/list_items.h"

namespace ferry::flang {
namespace {

constexpr llvm::StringLiteral kUse = "ferry.use";

}  // namespace

Use useOf(omp::MapInfoOp map) {
  auto use = map->getAttrOfType<mlir::IntegerAttr>(kUse);
  return use ? static_cast<Use>(use.getInt()) : Use::Data;
}

void setUse(omp::MapInfoOp map, Use use) {
  map->setAttr(kUse, mlir::Builder(map).getI32IntegerAttr(static_cast<int>(use)));
}

hlfir::DeclareOp variableOf(omp::MapInfoOp map) {
  Value address = map.getVarPtr();
  while (isResultOf<fir::BoxAddrOp, fir::ConvertOp, fir::UnboxCharOp>(address))
    address = containerOf(address);
  return address.getDefiningOp<hlfir::DeclareOp>();
}

bool isNamedItem(omp::MapInfoOp map) {
  hlfir::DeclareOp variable = variableOf(map);
  return variable && variable.getUniqName().getValue().find_first_of("(%), ") != std::string::npos;
}

Path pathTo(omp::MapInfoOp named_item) {
  Path path;
  Value step = variableOf(named_item).getMemref();
  for (; step && !isResultOf<hlfir::DeclareOp>(step); step = containerOf(step)) {
    if (isDescriptorReference(step.getType()))
      path.descriptors.insert(path.descriptors.begin(), step);
    if (auto part = step.getDefiningOp<hlfir::DesignateOp>(); part && part.getComponent())
      path.first_component = part.getComponent()->getValue();
  }
  if (!step)
    failAt(locationOf(named_item),
           "'{}' is not a variable, nor a section of one with regular subscripts; name the array, "
           "or a section such as a(1:n)",
           nameOf(variableOf(named_item)));
  if (isDescriptorReference(step.getType()))
    path.descriptors.insert(path.descriptors.begin(), step);
  path.root = step.getDefiningOp<hlfir::DeclareOp>();
  return path;
}

fir::GlobalOp declaredGlobalOf(hlfir::DeclareOp variable, Unit& unit) {
  if (!variable || !isResultOf<fir::AddrOfOp>(variable.getMemref())) return {};
  fir::GlobalOp global = globalOf(variable, unit);
  return global && cast<omp::DeclareTargetInterface>(*global).isDeclareTarget() ? global : nullptr;
}

fir::GlobalOp declaredGlobalOf(omp::MapInfoOp map, Unit& unit) {
  if (!variableOf(map) || isByValue(map) || useOf(map) == Use::OwnCopy) return {};
  return declaredGlobalOf(variableOf(map), unit);
}

bool holdsDescriptors(Type type) {
  if (fir::isPolymorphicType(type)) return true;
  auto record = dyn_cast<fir::RecordType>(elementType(type));
  return record && llvm::any_of(llvm::make_second_range(record.getTypeList()), [](Type field) {
           return isDescriptor(field) || holdsDescriptors(field);
         });
}

void addSources(Value value, llvm::SetVector<Operation*>& sources) {
  Operation* op = value.getDefiningOp();
  if (!op || isa<hlfir::DeclareOp>(op) || sources.contains(op)) return;
  std::vector<Operation*> parts = nested(op);
  parts.push_back(op);
  sources.insert_range(parts);
  for (Operation* part : parts)
    for (Value operand : part->getOperands()) addSources(operand, sources);
}

llvm::SetVector<Operation*> hostEvaluationOf(omp::TargetOp target) {
  llvm::SetVector<Operation*> sources;
  for (Value value : target.getHostEvalVars()) addSources(value, sources);
  return sources;
}

}  // namespace ferry::flang
