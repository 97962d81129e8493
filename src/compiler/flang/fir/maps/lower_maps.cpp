// Turns the maps of each directive into the items that the runtime reads.
//
// A block of plain bytes stays one item, as in C. Anything with a descriptor, a derived type or a
// subscript becomes a path: see abi/fortran_items.h. Every directive and clause comes through here,
// so what works in one works in all. This takes the place of Flang's own pass for descriptors.
#include "abi/fortran_descriptor.h"
#include "compiler/flang/fir/maps/mappers.h"
#include "compiler/flang/fir/maps/steps.h"
#include "compiler/flang/fir/maps/used_components.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

constexpr MapFlags kBothWays = MapFlags::to | MapFlags::from;
constexpr int64_t kStringBytes = 2 * sizeof(void*);  // of its address and its length

uint64_t componentsOf(Type type) { return holdsDescriptors(type) ? role::kComponents : 0; }

bool hasDescriptor(Type type) { return isDescriptor(fir::unwrapRefType(type)); }

// Then it has a target, if anything.
bool isOnlyFollowed(Value pointer) {
  return llvm::all_of(pointer.getUsers(), llvm::IsaPred<fir::LoadOp>);
}

// Flang's size for a derived type leaves out the padding at its end.
bool isPlainBytes(Value storage) {
  Type element = elementType(storage.getType());
  return !hasDescriptor(storage.getType()) && !fir::characterWithDynamicLen(element) &&
         (!isa<fir::RecordType>(element) || fir::isa_builtin_cptr_type(element));
}

// 0 for a variable that has no descriptor of its own.
int64_t descriptorBytes(Type type) {
  if (!isDescriptorReference(type)) return 0;
  bool has_type = fir::boxHasAddendum(cast<fir::BaseBoxType>(fir::unwrapRefType(type)));
  return role::Descriptor::bytesFor(rankOf(type), has_type);
}

omp::MapInfoOp mapBytes(Builder& builder, Value address, int64_t bytes, MapFlags flags,
                        llvm::StringRef name) {
  return makeMap(builder, builder.convert(address, builder.bytePointer()), flags, name,
                 {makeBounds(builder, builder.index(bytes))});
}

// The subscripts and bounds of an absent argument's item are read from an empty array instead.
void allowAbsence(omp::MapInfoOp named_item, hlfir::DeclareOp root) {
  Type type = root.getBase().getType();
  if (!attributesOf(root).isOptional() || (rankOf(type) > 0 && !hasDescriptor(type))) return;
  llvm::SetVector<Operation*> sources;
  for (Value operand : variableOf(named_item)->getOperands()) addSources(operand, sources);
  for (Value variable : root.getResults()) {
    Builder builder(root->getNextNode());
    Type held = fir::unwrapRefType(variable.getType());
    if (isa<fir::BoxCharType>(held) || fir::hasDynamicSize(held)) continue;
    Value stand_in =
        isDescriptor(variable.getType()) ? builder.emptyDescriptor(held) : builder.local(held);
    if (isDescriptorReference(variable.getType()))
      builder.store(builder.emptyDescriptor(held), stand_in);
    variable.replaceUsesWithIf(
        builder.select(builder.isPresent(variable), variable, stand_in),
        [&](mlir::OpOperand& use) { return sources.contains(use.getOwner()); });
  }
}

class Directive {
 public:
  Directive(Operation* op, Unit& unit, const Mappers& mappers)
      : op_(op),
        target_(dyn_cast<omp::TargetOp>(op)),
        unit_(unit),
        mappers_(mappers),
        steps_(op, unit) {}

  void lower();

 private:
  ItemTraits traitsOf(omp::MapInfoOp map) const;
  void add(const Steps& path, const ItemTraits& traits);
  void addNamedItem(omp::MapInfoOp map);
  omp::MapInfoOp lowerWhole(omp::MapInfoOp map, Value argument);
  Step stepInto(Value variable);
  Step parameterFor(omp::MapInfoOp map, Value argument);
  void addData(omp::MapInfoOp map, Value variable, Value argument, Steps& path, ItemTraits& traits);
  void addComponents(const Step& root, Value record, const UsedComponents& used,
                     const ItemTraits& traits, bool with_bytes);
  void addMappersWithin(Type type, MapFlags flags);
  void noteIfLinked(hlfir::DeclareOp variable, MapFlags flags);
  MapFlags flagsForHolder(MapFlags of_item) const {
    return isa<omp::TargetExitDataOp>(op_) ? of_item & MapFlags::del : MapFlags::to;
  }
  omp::MapInfoOp itemForDeclared(hlfir::DeclareOp variable, MapFlags flags);

  Operation* op_;
  omp::TargetOp target_;
  Unit& unit_;
  const Mappers& mappers_;
  StepWriter steps_;
  std::vector<omp::MapInfoOp> added_;  // none is a kernel's parameter
  llvm::DenseSet<std::pair<Operation*, llvm::StringRef>> named_components_;
  llvm::MapVector<Operation*, MapFlags> linked_;  // `link` variables that paths start from
};

ItemTraits Directive::traitsOf(omp::MapInfoOp map) const {
  hlfir::DeclareOp variable = variableOf(map);
  ItemTraits traits{map.getMapType(),
                    variable ? nameOf(variable) : sourceName(map.getName().value_or("")), 0,
                    mappers_.of(map)};
  if (unit_.facts.of(locationOf(op_)).self_mapped.contains(traits.name)) traits.role = role::kSelf;
  if (useOf(map) == Use::OwnCopy) traits.role = role::kOwnCopy;
  if (useOf(map) == Use::OnDevice) traits.role = role::kOnDevice;
  if (useOf(map) != Use::Data) traits.mapper = nullptr;
  // Flang expects the data of a `declare target` allocatable to be there, and would not copy it.
  if (hasFlag(map, MapFlags::implicit) && declaredGlobalOf(map, unit_))
    traits.flags = traits.flags | kBothWays;
  return traits;
}

void Directive::add(const Steps& path, const ItemTraits& traits) {
  llvm::append_range(added_, steps_.write(path, traits));
}

void Directive::addMappersWithin(Type type, MapFlags flags) {
  for (omp::DeclareMapperOp mapper : mappers_.within(type)) {
    Value description = steps_.builder.make<fir::TypeDescOp>(mlir::TypeAttr::get(mapper.getType()));
    add({{description, role::kMapperOfType}},
        {flags, "", 0, mlir::FlatSymbolRefAttr::get(mapper.getSymNameAttr())});
  }
}

// A device procedure may use it, even where the region does not or the directive has none.
void Directive::noteIfLinked(hlfir::DeclareOp variable, MapFlags flags) {
  fir::GlobalOp global = declaredGlobalOf(variable, unit_);
  if (global && !isa<omp::TargetUpdateOp>(op_) &&
      cast<omp::DeclareTargetInterface>(*global).getDeclareTargetCaptureClause() ==
          omp::DeclareTargetCaptureClause::link)
    linked_.try_emplace(variable, flags);
}

// This one tells the runtime where device code looks for the variable.
omp::MapInfoOp Directive::itemForDeclared(hlfir::DeclareOp variable, MapFlags flags) {
  Value storage = variable.getOriginalBase();
  return mapBytes(steps_.builder, storage, descriptorBytes(storage.getType()),
                  flagsForHolder(flags), nameOf(variable));
}

Step Directive::stepInto(Value variable) {
  Type type = variable.getType();
  if (!isDescriptorReference(type)) return {steps_.addressOfData(variable), role::kRoot};
  bool is_temporary = !fir::isPointerType(type) && !fir::isAllocatableType(type);
  return {is_temporary ? steps_.lasting(variable, descriptorBytes(type)) : variable,
          role::kThrough};
}

void Directive::addNamedItem(omp::MapInfoOp map) {
  Path path = pathTo(map);
  named_components_.insert({path.root, path.first_component});
  Steps steps = {stepInto(path.root.getBase())};
  for (Value descriptor : llvm::drop_begin(path.descriptors, steps[0].role == role::kThrough))
    steps.push_back({descriptor, role::kThrough});
  Value item = variableOf(map).getBase();
  steps.push_back({steps_.describe(item), role::kPiece | componentsOf(item.getType())});
  add(steps, traitsOf(map));
  addMappersWithin(item.getType(), map.getMapType());
  allowAbsence(map, path.root);
  noteIfLinked(path.root, map.getMapType());
  // Such a procedure reads the component's descriptor from the variable.
  if (linked_.contains(path.root) && steps[0].role == role::kRoot && !path.descriptors.empty())
    add({steps[0], {steps_.describe(path.root.getBase()), role::kPiece}},
        {flagsForHolder(map.getMapType()), nameOf(path.root), 0, {}});
}

// `with_bytes` unless the bytes of the whole record are mapped already.
void Directive::addComponents(const Step& root, Value record, const UsedComponents& used,
                              const ItemTraits& traits, bool with_bytes) {
  Builder& builder = steps_.builder;
  auto type = cast<fir::RecordType>(valueType(record.getType()));
  for (const auto& [name, uses] : used) {
    Type field = type.getType(name);
    if (!with_bytes && !isDescriptor(field) && !holdsDescriptors(field)) continue;
    Value address = builder.make<fir::CoordinateOp>(
        builder.getRefType(field), record,
        llvm::ArrayRef<fir::IntOrValue>(builder.getI32IntegerAttr(type.getFieldIndex(name))));
    ItemTraits own = {traits.flags, fmt::format("{}%{}", traits.name, name.str()), traits.role, {}};
    std::optional<UsedComponents> inner = with_bytes ? std::nullopt : usedComponentsOf(uses);
    if (fir::isPointerType(field) && llvm::all_of(uses, isOnlyFollowed))
      add({root, {address, role::kThrough | role::kPiece | role::kIfOnHost | componentsOf(field)}},
          own);
    else if (fir::isPointerType(field))
      add({root, {address, role::kThrough}}, own);
    else if (isDescriptor(field))
      add({root, {address, role::kThrough | role::kPiece | componentsOf(field)}}, own);
    else if (inner && isa<fir::RecordType>(field))
      addComponents(root, address, *inner, own, /*with_bytes=*/false);
    else if (!isa<fir::BoxProcType>(field))
      add({root, {steps_.describe(address), (with_bytes ? role::kPiece : 0) | componentsOf(field)}},
          own);
  }
}

Step Directive::parameterFor(omp::MapInfoOp map, Value argument) {
  Value variable = map.getVarPtr();
  if (isDescriptorReference(argument.getType())) return stepInto(variable);
  if (!isDescriptor(argument.getType())) return {steps_.addressOfData(variable), role::kRoot};
  if (isResultOf<fir::BoxAddrOp>(variable)) variable = containerOf(variable);
  return {steps_.copyOf(variable), role::kThrough};
}

// Ends the path with all of the variable's data, and adds other paths for what that leaves out.
void Directive::addData(omp::MapInfoOp map, Value variable, Value argument, Steps& path,
                        ItemTraits& traits) {
  bool is_whole = useOf(map) == Use::Data || useOf(map) == Use::OwnCopy;
  uint64_t components = componentsOf(variable.getType());
  std::optional<UsedComponents> used;
  if (argument && !argument.use_empty() && hasFlag(map, MapFlags::implicit) && !traits.mapper &&
      useOf(map) != Use::OwnCopy && mappers_.within(variable.getType()).empty())
    used = usedComponentsOf(argument, target_);
  if (used) {
    used->remove_if(
        [&](auto& entry) { return named_components_.contains({variableOf(map), entry.first}); });
    Value record = steps_.builder.convert(steps_.addressOfData(variable),
                                          fir::ReferenceType::get(valueType(variable.getType())));
    addComponents(path.front(), record, *used, traits, /*with_bytes=*/!is_whole);
    // A variable counts as present if the parts that are used are.
    if (llvm::any_of(*used, [](auto& entry) { return hasDescriptor(entry.second[0].getType()); }))
      traits.flags = traits.flags & ~MapFlags::present;
    components = 0;
  }
  if (!is_whole) return;
  // The end of `target data` is about what its start mapped, wherever a pointer has gone since.
  if (path.back().role == role::kThrough && !isa<omp::TargetDataOp>(op_))
    path.back().role |= role::kPiece | components;
  else
    path.push_back({steps_.describe(variable), role::kPiece | components});
  if (components) addMappersWithin(variable.getType(), traits.flags);
}

// Returns the item that takes the map's place; null if there is none.
omp::MapInfoOp Directive::lowerWhole(omp::MapInfoOp map, Value argument) {
  Builder& builder = steps_.builder;
  hlfir::DeclareOp declaration = variableOf(map);
  Value variable = declaration ? declaration.getBase() : map.getVarPtr();
  Value storage = declaration ? declaration.getOriginalBase() : variable;
  ItemTraits traits = traitsOf(map);
  bool is_declared = argument && declaredGlobalOf(map, unit_);
  if (isa<fir::BoxCharType>(map.getVarType()))  // a temporary, for the sake of its length
    return mapBytes(builder, steps_.lasting(variable, kStringBytes), kStringBytes,
                    MapFlags::to | MapFlags::priv, "");
  // An empty array counts as present, which an empty item of C's does not.
  bool may_be_empty = hasFlag(map, MapFlags::present) && rankOf(storage.getType()) != 0;
  if (isByValue(map) ||
      (useOf(map) == Use::Data && !traits.role && isPlainBytes(storage) && !may_be_empty)) {
    Value address = map.getVarPtr();
    if (!declaredGlobalOf(map, unit_)) address = steps_.disguise(address, address.getType());
    auto item = cast<omp::MapInfoOp>(builder.clone(*map));
    item.getVarPtrMutable().assign(address);
    item.setName(traits.name);
    return item;
  }

  bool is_parameter = argument && !is_declared;
  Steps path = {is_parameter ? parameterFor(map, argument) : stepInto(variable)};
  addData(map, variable, argument, path, traits);
  // A parameter has a fixed place among the items, so a longer path is written apart from it.
  if (!is_parameter || path.size() > 1) add(path, traits);
  if (is_parameter) {
    if (path.size() > 1) traits.mapper = nullptr;
    path.front().role |= role::kParameter;
    return steps_.write({path.front()}, traits).front();
  }
  if (is_declared) {
    linked_.erase(declaration);
    return itemForDeclared(declaration, traits.flags);
  }
  if (useOf(map) == Use::Data) noteIfLinked(declaration, traits.flags);
  return {};
}

void Directive::lower() {
  std::vector<omp::MapInfoOp> maps = mapsOf(op_);
  Values arguments(maps.size()), kept;
  if (target_) llvm::copy(argumentsOf(target_).getMapBlockArgs(), arguments.begin());
  for (omp::MapInfoOp map : maps)
    if (isNamedItem(map)) addNamedItem(map);
  for (auto [index, map] : llvm::enumerate(maps)) {
    omp::MapInfoOp item = isNamedItem(map) ? nullptr : lowerWhole(map, arguments[index]);
    if (item) kept.push_back(item);
  }
  for (auto [variable, flags] : linked_)
    added_.push_back(itemForDeclared(cast<hlfir::DeclareOp>(variable), flags));

  for (auto [map, argument] : llvm::zip(maps, arguments))
    if (target_ && isNamedItem(map)) eraseMap(cast<mlir::BlockArgument>(argument));
  auto owner = cast<omp::MapClauseOwningOpInterface>(op_);
  owner.getMapVarsMutable().assign(kept);
  for (omp::MapInfoOp item : added_) {
    if (target_)
      addMap(target_, item);
    else
      owner.getMapVarsMutable().append(item.getResult());
  }
}

}  // namespace

void lowerMaps(Unit& unit) {
  Mappers mappers(unit);
  for (auto function : unit.module.getOps<mlir::func::FuncOp>()) {
    std::vector<omp::MapInfoOp> old_maps = nested<omp::MapInfoOp>(function);
    for (Operation* op : nested<omp::MapClauseOwningOpInterface>(function))
      Directive(op, unit, mappers).lower();
    std::erase_if(old_maps, [](omp::MapInfoOp map) { return !map->use_empty(); });
    llvm::for_each(old_maps, eraseIfDead);
  }
  mappers.eraseUnused();
}

}  // namespace ferry::flang
