#include "compiler/flang/fir/maps/mappers.h"

namespace ferry::flang {
namespace {

bool isMadeUp(omp::DeclareMapperOp mapper) {
  return llvm::all_of(nested<omp::MapInfoOp>(mapper),
                      [](omp::MapInfoOp map) { return hasFlag(map, MapFlags::implicit); });
}

}  // namespace

Mappers::Mappers(Unit& unit) : unit_(unit) {
  for (auto mapper : unit.module.getOps<omp::DeclareMapperOp>())
    if (!isMadeUp(mapper) && mapper.getSymName().contains("default"))
      defaults_[mapper.getType()] = mapper;
}

mlir::FlatSymbolRefAttr Mappers::of(omp::MapInfoOp map) const {
  mlir::FlatSymbolRefAttr name = map.getMapperIdAttr();
  return name && !isMadeUp(unit_.symbols.lookup<omp::DeclareMapperOp>(name.getAttr())) ? name
                                                                                       : nullptr;
}

llvm::SetVector<omp::DeclareMapperOp> Mappers::within(Type type) const {
  llvm::SetVector<omp::DeclareMapperOp> found;
  llvm::SetVector<Type> types;
  if (!defaults_.empty()) types.insert(elementType(type));
  for (size_t i = 0; i < types.size(); i++) {
    if (auto mapper = defaults_.lookup(types[i]); mapper && i != 0) found.insert(mapper);
    if (auto record = dyn_cast<fir::RecordType>(types[i]))
      for (auto& [name, field] : record.getTypeList())
        if (!fir::isPointerType(field)) types.insert(elementType(field));
  }
  return found;
}

void Mappers::eraseUnused() {
  llvm::SetVector<Operation*> used;
  auto note = [&](Operation* user) {
    for (omp::MapInfoOp map : nested<omp::MapInfoOp>(user))
      if (map.getMapperId()) used.insert(unit_.symbols.lookup(*map.getMapperId()));
  };
  llvm::for_each(unit_.module.getOps<mlir::func::FuncOp>(), note);
  for (size_t i = 0; i < used.size(); i++) note(used[i]);
  for (auto mapper : llvm::make_early_inc_range(unit_.module.getOps<omp::DeclareMapperOp>()))
    if (!used.contains(mapper)) unit_.symbols.erase(mapper);
}

}  // namespace ferry::flang
