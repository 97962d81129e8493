#include "compiler/flang/fir/constructs.h"

#include <llvm/ADT/TypeSwitch.h>

namespace ferry::flang {
namespace {

template <typename List>
auto without(List list, unsigned index) {
  llvm::SmallVector<std::decay_t<decltype(*list.begin())>> rest(list.begin(), list.end());
  rest.erase(rest.begin() + index);
  return rest;
}

// The index of each private variable's map, or -1.
llvm::SmallVector<int64_t> privateMapsOf(omp::TargetOp target) {
  llvm::SmallVector<int64_t> maps(target.getPrivateMaps().value_or(llvm::ArrayRef<int64_t>()));
  maps.resize(target.getPrivateVars().size(), -1);
  return maps;
}

void setPrivateMaps(omp::TargetOp target, llvm::ArrayRef<int64_t> maps) {
  if (llvm::all_of(maps, [](int64_t index) { return index < 0; }))
    target.removePrivateMapsAttr();
  else
    target.setPrivateMaps(maps);
}

template <typename Visit>
void withPrivateClause(Operation* construct, Visit visit) {
  llvm::TypeSwitch<Operation*>(construct)
      .Case<omp::TargetOp, omp::TeamsOp, omp::ParallelOp, omp::DistributeOp, omp::WsloopOp,
            omp::SimdOp, omp::LoopOp, omp::SectionsOp, omp::SingleOp, omp::TaskOp, omp::TaskloopOp>(
          visit);
}

template <typename Visit>
void withReductionClause(Operation* construct, Visit visit) {
  llvm::TypeSwitch<Operation*>(construct)
      .Case<omp::TeamsOp, omp::ParallelOp, omp::WsloopOp, omp::SimdOp, omp::LoopOp,
            omp::SectionsOp>(visit);
}

mlir::ArrayAttr listOrNothing(Operation* op, llvm::ArrayRef<mlir::Attribute> list) {
  return list.empty() ? nullptr : mlir::ArrayAttr::get(op->getContext(), list);
}

}  // namespace

omp::MapInfoOp makeMap(Builder& builder, Value variable, MapFlags flags, llvm::StringRef name,
                       const Values& bounds) {
  Type type = fir::unwrapRefType(variable.getType());
  return builder.make<omp::MapInfoOp>(
      variable.getType(), variable,
      mlir::TypeAttr::get(bounds.empty() ? type : fir::unwrapSequenceType(type)),
      builder.getAttr<omp::ClauseMapFlagsAttr>(flags),
      builder.getAttr<omp::VariableCaptureKindAttr>(omp::VariableCaptureKind::ByRef), Value(),
      Values(), mlir::ArrayAttr(), bounds, mlir::FlatSymbolRefAttr(), builder.getStringAttr(name),
      builder.getBoolAttr(false));
}

Value makeBounds(Builder& builder, Value count) {
  Value one = builder.index(1), last = builder.createOrFold<arith::SubIOp>(builder.loc, count, one);
  return builder.make<omp::MapBoundsOp>(builder.getType<omp::MapBoundsType>(), builder.index(0),
                                        last, count, one, builder.getBoolAttr(false), one);
}

std::vector<omp::MapInfoOp> mapsOf(Operation* directive) {
  std::vector<omp::MapInfoOp> maps;
  if (auto owner = dyn_cast<omp::MapClauseOwningOpInterface>(directive))
    for (Value map : owner.getMapVars()) maps.push_back(map.getDefiningOp<omp::MapInfoOp>());
  return maps;
}

Value targetOperandOf(Value argument) {
  auto target = dyn_cast<omp::TargetOp>(argument.getParentBlock()->getParentOp());
  if (!target || !isa<mlir::BlockArgument>(argument)) return {};
  llvm::SmallVector<std::pair<Value, mlir::BlockArgument>> pairs;
  argumentsOf(target).getBlockArgsPairs(pairs);
  for (auto [operand, its_argument] : pairs)
    if (its_argument == argument) return operand;
  return {};
}

omp::MapInfoOp mapOf(Value argument) {
  Value operand = targetOperandOf(argument);
  return operand ? operand.getDefiningOp<omp::MapInfoOp>() : nullptr;
}

mlir::BlockArgument addMap(omp::TargetOp target, omp::MapInfoOp map, Type type) {
  unsigned position = argumentsOf(target).getMapBlockArgsStart() + target.getMapVars().size();
  target.getMapVarsMutable().append(map.getResult());
  return bodyOf(target).insertArgument(position, type ? type : map.getType(), target.getLoc());
}

mlir::BlockArgument passByValue(omp::TargetOp target, Value variable, llvm::StringRef name) {
  Builder builder(target);
  omp::MapInfoOp map = makeMap(builder, variable, MapFlags::implicit, name);
  map.setMapCaptureType(omp::VariableCaptureKind::ByCopy);
  return addMap(target, map);
}

Value passValue(omp::TargetOp target, Value value) {
  Builder outside(target), inside(&bodyOf(target).front());
  Value variable = outside.local(outside.getI64Type());
  outside.store(outside.convert(value, outside.getI64Type()), variable);
  return inside.convert(inside.load(passByValue(target, variable)), value.getType());
}

void eraseMap(mlir::BlockArgument argument) {
  auto target = cast<omp::TargetOp>(argument.getOwner()->getParentOp());
  int64_t index = argument.getArgNumber() - argumentsOf(target).getMapBlockArgsStart();
  llvm::SmallVector<int64_t> private_maps = privateMapsOf(target);
  for (int64_t& other : private_maps) other = other == index ? -1 : other - (other > index);
  setPrivateMaps(target, private_maps);
  target.getMapVarsMutable().erase(index);
  bodyOf(target).eraseArgument(argument.getArgNumber());
}

unsigned Private::index() const {
  return copy.getArgNumber() - argumentsOf(construct).getPrivateBlockArgsStart();
}

Value Private::original() const { return argumentsOf(construct).getPrivateVars()[index()]; }

omp::PrivateClauseOp Private::recipe(Unit& unit) const {
  mlir::SymbolRefAttr name;
  withPrivateClause(construct, [&](auto op) {
    name = cast<mlir::SymbolRefAttr>(op.getPrivateSymsAttr()[index()]);
  });
  return unit.symbols.lookup<omp::PrivateClauseOp>(name.getRootReference());
}

bool Private::isFirstprivate(Unit& unit) const {
  return recipe(unit).getDataSharingType() == omp::DataSharingClauseType::FirstPrivate;
}

mlir::BlockArgument Private::mapped() const {
  int64_t map = privateMapsOf(cast<omp::TargetOp>(construct))[index()];
  return map < 0 ? nullptr : argumentsOf(construct).getMapBlockArgs()[map];
}

void Private::setMapped(mlir::BlockArgument argument) const {
  auto target = cast<omp::TargetOp>(construct);
  llvm::SmallVector<int64_t> maps = privateMapsOf(target);
  maps[index()] = argument.getArgNumber() - argumentsOf(target).getMapBlockArgsStart();
  setPrivateMaps(target, maps);
}

void Private::replaceWith(Value instead) const {
  unsigned position = index();
  if (auto target = dyn_cast<omp::TargetOp>(construct))
    setPrivateMaps(target, without(privateMapsOf(target), position));
  withPrivateClause(construct, [&](auto op) {
    op.setPrivateSymsAttr(listOrNothing(op, without(op.getPrivateSymsAttr(), position)));
    op.getPrivateVarsMutable().erase(position);
  });
  Value(copy).replaceAllUsesWith(instead);
  bodyOf(construct).eraseArgument(copy.getArgNumber());
}

std::vector<Private> privatesOf(Operation* construct) {
  std::vector<Private> privates;
  withPrivateClause(construct, [&](Operation*) {
    for (mlir::BlockArgument copy : argumentsOf(construct).getPrivateBlockArgs())
      privates.push_back({construct, copy});
  });
  return privates;
}

unsigned Reduction::index() const {
  return copy.getArgNumber() - argumentsOf(construct).getReductionBlockArgsStart();
}

Value Reduction::original() const { return argumentsOf(construct).getReductionVars()[index()]; }

bool Reduction::isMinOrMax() const {
  llvm::StringRef name;
  withReductionClause(construct, [&](auto op) {
    name = cast<mlir::SymbolRefAttr>(op.getReductionSymsAttr()[index()]).getRootReference();
  });
  return name.starts_with("min_") || name.starts_with("max_");
}

void Reduction::drop() const {
  unsigned position = index(), number = copy.getArgNumber();
  Value(copy).replaceAllUsesWith(original());
  for (omp::SectionOp section : bodyOf(construct).getOps<omp::SectionOp>()) {
    bodyOf(section).getArgument(number).replaceAllUsesWith(original());
    bodyOf(section).eraseArgument(number);
  }
  withReductionClause(construct, [&](auto op) {
    op.setReductionSymsAttr(listOrNothing(op, without(op.getReductionSymsAttr(), position)));
    auto by_reference = without(op.getReductionByrefAttr().asArrayRef(), position);
    op.setReductionByrefAttr(by_reference.empty()
                                 ? nullptr
                                 : mlir::DenseBoolArrayAttr::get(op.getContext(), by_reference));
    op.getReductionVarsMutable().erase(position);
  });
  bodyOf(construct).eraseArgument(number);
}

std::vector<Reduction> reductionsOf(Operation* construct) {
  std::vector<Reduction> reductions;
  withReductionClause(construct, [&](Operation*) {
    for (mlir::BlockArgument copy : argumentsOf(construct).getReductionBlockArgs())
      reductions.push_back({construct, copy});
  });
  return reductions;
}

}  // namespace ferry::flang
