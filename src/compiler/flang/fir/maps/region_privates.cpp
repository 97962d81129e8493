// Gives each private variable of a target region the map by which its original reaches the kernel.
//
// Flang's own pass maps them all `tofrom`, so a copy would start from whatever the device holds and
// be written back. Here a small scalar goes by value, and anything else as a copy of the host's
// that belongs to the launch. Flang also makes some variables firstprivate that OpenMP maps.
#include "compiler/flang/fir/maps/declared_variables.h"
#include "compiler/flang/fir/maps/defaults.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

constexpr MapFlags kImplicitBothWays = MapFlags::implicit | MapFlags::to | MapFlags::from;

bool fitsInRegister(Type type, Builder& builder) {
  if (auto complex = dyn_cast<mlir::ComplexType>(type))
    return complex.getElementType().getIntOrFloatBitWidth() <= 32;
  if (auto logical = dyn_cast<fir::LogicalType>(type))
    return builder.getKindMap().getLogicalBitsize(logical.getFKind()) <= 64;
  return type.isIntOrIndexOrFloat() && (type.isIndex() || type.getIntOrFloatBitWidth() <= 64);
}

// Null unless a map clause names the variable as a whole.
Value explicitlyMapped(omp::TargetOp target, hlfir::DeclareOp variable) {
  for (Value argument : argumentsOf(target).getMapBlockArgs())
    if (omp::MapInfoOp map = mapOf(argument);
        variableOf(map) == variable && !hasFlag(map, MapFlags::implicit) && !isByValue(map))
      return argument;
  return {};
}

// Runs one of a recipe's regions here, and returns what it yields.
Value inlineRegion(Builder& builder, mlir::Region& region, const Values& arguments) {
  if (region.empty()) return {};
  mlir::IRMapping copies;
  copies.map(region.getArguments(), arguments);
  for (Operation& op : region.front().without_terminator()) builder.clone(op, copies);
  Operation* yield = region.front().getTerminator();
  return yield->getNumOperands() == 0 ? Value() : copies.lookup(yield->getOperand(0));
}

// A string whose length is not a constant goes as its address and its length. Returns it as the
// region's body has it.
Value passString(omp::TargetOp target, Value string, Use use) {
  Builder outside(target), inside(&bodyOf(target).front());
  hlfir::Entity variable(declarationOf(string).getBase());
  Value address = hlfir::genVariableRawAddress(outside.loc, outside, variable);
  omp::MapInfoOp map = makeMap(outside, address, kImplicitBothWays);
  setUse(map, use);
  Value length = passValue(target, hlfir::genCharLength(outside.loc, outside, variable));
  return inside.make<fir::EmboxCharOp>(string.getType(), addMap(target, map), length);
}

void privatiseString(omp::TargetOp target, const Private& variable, Unit& unit) {
  omp::PrivateClauseOp recipe = variable.recipe(unit);
  bool is_first = variable.isFirstprivate(unit);
  Value mold = passString(target, variable.original(), is_first ? Use::OwnCopy : Use::Address);
  Builder builder(mold.getDefiningOp()->getNextNode());
  Value copy = inlineRegion(builder, recipe.getInitRegion(), {mold, mold});
  if (is_first) inlineRegion(builder, recipe.getCopyRegion(), {mold, copy});
  for (mlir::Block& block : target.getRegion())
    if (isa<omp::TerminatorOp>(block.back())) {
      Builder end(&block.back());
      inlineRegion(end, recipe.getDeallocRegion(), {copy});
    }
  variable.replaceWith(copy);
}

// Has the region use the variable itself.
void mapInstead(omp::TargetOp target, const Private& variable, Use use) {
  Value original = variable.original();
  if (isa<fir::BoxCharType>(original.getType()))
    return variable.replaceWith(passString(target, original, use));
  Builder builder(target);
  omp::MapInfoOp map = makeMap(builder, original, kImplicitBothWays);
  setUse(map, use);
  variable.replaceWith(addMap(target, map));
}

// An absent argument cannot be read, so a stand-in is, and a flag says which it was.
Value passOptional(omp::TargetOp target, hlfir::DeclareOp inside, Value original) {
  Builder outside(target);
  Value present = outside.isPresent(original);
  Value flag = passValue(target, present);
  Builder builder(inside);
  Value copy = inside.getMemref();
  inside.getMemrefMutable().assign(
      builder.select(flag, copy, builder.make<fir::AbsentOp>(copy.getType())));
  return outside.select(present, original, outside.local(fir::unwrapRefType(original.getType())));
}

void passOriginal(omp::TargetOp target, const Private& variable, const std::string& name,
                  Unit& unit) {
  Builder builder(target);
  Value original = variable.original();
  bool is_first = variable.isFirstprivate(unit);
  if (is_first && fitsInRegister(fir::unwrapRefType(original.getType()), builder)) {
    hlfir::DeclareOp inside = declarationOn(variable.copy);
    if (inside && attributesOf(inside).isOptional())
      original = passOptional(target, inside, original);
    return variable.setMapped(passByValue(target, original, name));
  }
  omp::MapInfoOp map = makeMap(builder, original, kImplicitBothWays, name);
  // A pointer's copy has the same target, so what is written through it is the original's too.
  if (!is_first || !fir::isPointerType(original.getType()))
    setUse(map, is_first ? Use::OwnCopy : useOfMold(original.getType()));
  variable.setMapped(addMap(target, map));
  // The values are read at the launch, so that cannot be left for later.
  target.setNowait(false);
}

bool isLoopIndex(hlfir::DeclareOp variable) {
  return llvm::any_of(variable->getUsers(), [](Operation* user) {
    return isa<fir::StoreOp>(user) && isa<fir::DoLoopOp>(user->getParentOp());
  });
}

void settle(omp::TargetOp target, const Private& variable, Unit& unit) {
  hlfir::DeclareOp outside = declarationOf(variable.original());
  hlfir::DeclareOp inside = declarationOn(variable.copy);
  std::string name = outside ? nameOf(outside) : "";
  Type type = variable.original().getType();
  if (outside && variable.isFirstprivate(unit) &&
      !unit.facts.of(locationOf(target)).privates.contains(name)) {
    // Flang adds a copy to the user's clause, as for has_device_addr of an array of a procedure's
    // host.
    if (Value mapped = explicitlyMapped(target, outside)) {
      if (mapped.getType() == type) return variable.replaceWith(mapped);
      bool on_device = useOf(mapOf(mapped)) == Use::OnDevice;
      return mapInstead(target, variable, on_device ? Use::OnDevice : Use::Address);
    }
    auto is_its_item = [&](auto map) { return isNamedItem(map) && pathTo(map).root == outside; };
    if (llvm::any_of(mapsOf(target), is_its_item))
      return mapInstead(target, variable, Use::Address);
    if (isDeclaredForDevices(outside, unit)) return mapInstead(target, variable, Use::Data);
    if (inside && !isOnlyMold(variable.copy, unit) && !isLoopIndex(inside))
      requireDefault(target, outside, unit);
    // To OpenMP a character variable is no scalar, so with no clause it is mapped both ways.
    if (isa<fir::BoxCharType, fir::CharacterType>(valueType(type)))
      return mapInstead(target, variable, Use::Data);
  }
  if (isa<fir::BoxCharType>(type))
    privatiseString(target, variable, unit);
  else if (variable.recipe(unit).needsMap())
    passOriginal(target, variable, name, unit);
}

}  // namespace

void settleRegionPrivates(Unit& unit) {
  for (omp::TargetOp target : nested<omp::TargetOp>(unit.module))
    for (const Private& variable : privatesOf(target)) settle(target, variable, unit);
}

}  // namespace ferry::flang
