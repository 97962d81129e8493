// Lowers `defaultmap(firstprivate)`, which Flang cannot. A marker before the region has its
// categories. The host copies each such variable that has no clause, and the region maps the copy,
// so the original is safe on the host fall-back too:
//
//   omp.target map(implicit, tofrom: a)     -->     copy = a;  omp.target map(to: copy)
#include <flang/Optimizer/Builder/MutableBox.h>
#include <flang/Optimizer/Builder/Runtime/Derived.h>

#include "compiler/flang/fir/maps/defaults.h"
#include "compiler/flang/fir/markers.h"
#include "compiler/flang/fir/missing_clauses.h"

namespace ferry::flang {
namespace {

unsigned categoryOf(fir::FortranVariableOpInterface variable) {
  if (variable.isPointer()) return kPointer;
  if (variable.isAllocatable()) return kAllocatable;
  return isNumeric(valueType(variable.getBase().getType())) ? kScalar : kAggregate;
}

// Each returns what a declaration of the copy takes. `after` frees it.
Value copyOfValue(Builder& builder, Builder& after, hlfir::DeclareOp variable) {
  Value value = builder.make<hlfir::AsExprOp>(variable.getBase());
  hlfir::AssociateOp copy =
      hlfir::genAssociateExpr(builder.loc, builder, hlfir::Entity(value), value.getType(), "copy");
  after.make<hlfir::EndAssociateOp>(copy);
  Type type = variable.getMemref().getType();
  if (!isDescriptor(type)) return builder.convert(copy.getFirBase(), type);
  return builder.convert(hlfir::genVariableBox(builder.loc, builder, hlfir::Entity(copy.getBase())),
                         type);
}

Value copyOfDescriptor(Builder& builder, Builder& after, hlfir::DeclareOp variable) {
  Value original = builder.load(variable.getBase()), copy = builder.local(original.getType());
  builder.store(original, copy);
  if (attributesOf(variable).isPointer()) return copy;
  auto unallocate = [&](Builder& where) {
    where.store(fir::factory::createUnallocatedBox(where, where.loc, original.getType(), {}), copy);
  };
  auto data = [&](Builder& where) { return where.make<fir::BoxAddrOp>(where.load(copy)); };
  builder.genIfThen(builder.loc, builder.genIsNotNullAddr(builder.loc, data(builder)))
      .genThen([&] {
        unallocate(builder);
        builder.make<hlfir::AssignOp>(original, copy, /*realloc=*/true, /*keep_length=*/false,
                                      /*temporary=*/true);
      })
      .end();
  after.genIfThen(after.loc, after.genIsNotNullAddr(after.loc, data(after)))
      .genThen([&] {
        if (holdsDescriptors(original.getType()))
          fir::runtime::genDerivedTypeDestroyWithoutFinalization(after, after.loc,
                                                                 after.load(copy));
        after.make<fir::FreeMemOp>(data(after));
      })
      .end();
  return copy;
}

void mapCopy(omp::TargetOp target, omp::MapInfoOp map, hlfir::DeclareOp variable) {
  Type type = variable.getBase().getType();
  if (attributesOf(variable).isOptional() || fir::isPolymorphicType(type))
    failAt(locationOf(target),
           "defaultmap(firstprivate) cannot copy '{}', which is optional or polymorphic; name it "
           "in a 'firstprivate' clause",
           nameOf(variable));
  Builder builder(map), after(target->getNextNode());
  mlir::IRMapping copies;
  copies.map(variable.getMemref(), isDescriptorReference(type)
                                       ? copyOfDescriptor(builder, after, variable)
                                       : copyOfValue(builder, after, variable));
  auto copy = cast<hlfir::DeclareOp>(builder.clone(*variable, copies));
  copy.getDummyScopeMutable().clear();
  copy.removeDummyArgNoAttr();
  copy.getStorageMutable().clear();
  std::function<Value(Value)> redo = [&](Value address) {
    if (copies.contains(address)) return copies.lookup(address);
    redo(containerOf(address));
    builder.clone(*address.getDefiningOp(), copies);
    return copies.lookup(address);
  };
  map.getVarPtrMutable().assign(redo(map.getVarPtr()));
  // What is written through a pointer's copy is the original's too.
  if (!attributesOf(variable).isPointer()) map.setMapType(MapFlags::to | MapFlags::implicit);
  target.setNowait(false);
}

}  // namespace

void copyDefaultPrivates(Unit& unit) {
  lowerMarkers(unit, markers::kCopyByDefault, [&](fir::CallOp marker) {
    auto target = cast<omp::TargetOp>(nextAfter<omp::TargetOp>(marker));
    // Flang has made strings firstprivate already, which region_privates.cpp would undo.
    if (constantOf(marker.getArgs()[0]) & kAggregate)
      for (const Private& variable : privatesOf(target))
        if (hlfir::DeclareOp original = declarationOf(variable.original());
            original && categoryOf(attributesOf(original)) == kAggregate)
          unit.facts.of(locationOf(target)).privates.insert(nameOf(original));
    llvm::DenseSet<Operation*> named_in_part;
    for (omp::MapInfoOp map : mapsOf(target))
      if (isNamedItem(map)) named_in_part.insert(pathTo(map).root);
    for (omp::MapInfoOp map : mapsOf(target)) {
      hlfir::DeclareOp variable = variableOf(map);
      if (variable && hasFlag(map, MapFlags::implicit) && !isByValue(map) &&
          !named_in_part.contains(variable) && !attributesOf(variable).isParameter() &&
          !declaredGlobalOf(map, unit) &&
          (categoryOf(attributesOf(variable)) & constantOf(marker.getArgs()[0])))
        mapCopy(target, map, variable);
    }
  });
}

}  // namespace ferry::flang
