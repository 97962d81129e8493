// Decides what a target region needs of each variable that Flang has given a map.
//
// Flang maps every variable that the region names `tofrom`, unless a clause names it too. That is
// wrong for one that is `private` on a construct inside, of which the kernel needs at most the
// shape; and for one whose parts the clauses name. It also forgets named constants altogether.
#include "compiler/flang/fir/maps/defaults.h"
#include "compiler/flang/fir/maps/list_items.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

// Repeats inside the region whatever it uses of the code outside, which is how constants are named.
void bringInConstants(omp::TargetOp target) {
  Builder builder(&bodyOf(target).front());
  mlir::IRMapping copies;
  std::function<Value(Value)> bring = [&](Value value) {
    if (copies.contains(value)) return copies.lookup(value);
    Operation* source = value.getDefiningOp();
    if (!source || isa<fir::AllocaOp, fir::LoadOp, fir::CallOp>(source))
      failAt(locationOf(target),
             "Flang cannot bring a value that this region uses into it; copy "
             "named constants and associate names to variables first");
    llvm::for_each(source->getOperands(), bring);
    builder.clone(*source, copies);
    return copies.lookup(value);
  };
  for (Operation* op : nested(target))
    for (mlir::OpOperand& operand : op->getOpOperands())
      if (!target.getRegion().isAncestor(operand.get().getParentRegion()))
        operand.set(bring(operand.get()));
}

// has_device_addr and is_device_ptr become maps, so that there is one list of parameters.
void mapDeviceAddresses(omp::TargetOp target) {
  target.getIsDevicePtrVarsMutable().clear();
  while (!target.getHasDeviceAddrVars().empty()) {
    auto map = target.getHasDeviceAddrVars().front().getDefiningOp<omp::MapInfoOp>();
    mlir::BlockArgument old = argumentsOf(target).getHasDeviceAddrBlockArgs().front();
    if (hasFlag(map, MapFlags::is_device_ptr) && fir::isa_builtin_cptr_type(map.getVarType())) {
      Builder builder(target);
      Value word = builder.convert(map.getVarPtr(), builder.getRefType(builder.getI64Type()));
      mlir::BlockArgument argument = passByValue(target, word, map.getName().value_or(""));
      argument.setType(old.getType());
      old.replaceAllUsesWith(argument);
    } else {
      map.setMapType(MapFlags::to);
      setUse(map, Use::OnDevice);
      old.replaceAllUsesWith(addMap(target, map, old.getType()));
    }
    target.getHasDeviceAddrVarsMutable().erase(0);
    bodyOf(target).eraseArgument(old.getArgNumber());
  }
}

// The body never uses an item's name. Flang passes in its extents all the same.
void forgetNamedItems(omp::TargetOp target) {
  auto arguments = llvm::to_vector(argumentsOf(target).getMapBlockArgs());
  llvm::erase_if(arguments, [](Value argument) { return argument.use_empty(); });
  for (Value argument : arguments) {
    hlfir::DeclareOp name = isNamedItem(mapOf(argument)) ? declarationOn(argument) : nullptr;
    if (!name) continue;
    llvm::SetVector<Operation*> sources;
    for (Value operand : name->getOperands()) addSources(operand, sources);
    name.erase();
    std::vector<Operation*> unused(sources.begin(), sources.end());
    llvm::sort(unused, [](Operation* a, Operation* b) { return b->isBeforeInBlock(a); });
    for (Operation* op : unused)
      if (op->use_empty()) op->erase();
  }
  for (mlir::BlockArgument argument : arguments)
    if (argument.use_empty() && !variableOf(mapOf(argument))) eraseMap(argument);
}

void settle(omp::TargetOp target, Unit& unit) {
  bringInConstants(target);
  mapDeviceAddresses(target);
  forgetNamedItems(target);

  llvm::DenseSet<Operation*> named_in_part;
  for (omp::MapInfoOp map : mapsOf(target))
    if (isNamedItem(map)) named_in_part.insert(pathTo(map).root);
  llvm::SetVector<Operation*> on_host = hostEvaluationOf(target);
  auto is_read_on_host = [&](Operation* user) { return on_host.contains(user); };

  for (Value argument : argumentsOf(target).getMapBlockArgs()) {
    omp::MapInfoOp map = mapOf(argument);
    hlfir::DeclareOp variable = variableOf(map);
    if (variable && isByValue(map) && named_in_part.contains(variable))
      map.setMapCaptureType(omp::VariableCaptureKind::ByRef);
    if (!variable || isByValue(map) || useOf(map) != Use::Data) continue;
    if (attributesOf(variable).isParameter()) map.setMapType(map.getMapType() & ~MapFlags::from);
    if (!hasFlag(map, MapFlags::implicit) || attributesOf(variable).isParameter()) continue;
    if (named_in_part.contains(variable)) {
      setUse(map, Use::Address);
    } else if (isOnlyMold(argument, unit) && llvm::none_of(variable->getUsers(), is_read_on_host)) {
      setUse(map, useOfMold(argument.getType()));
    } else if (!declaredGlobalOf(map, unit)) {
      requireDefault(target, variable, unit);
    }
  }
}

}  // namespace

void settleRegionVariables(Unit& unit) {
  for (omp::TargetOp target : nested<omp::TargetOp>(unit.module)) settle(target, unit);
}

}  // namespace ferry::flang
