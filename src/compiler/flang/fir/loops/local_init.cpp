// Flang cannot offload a `do concurrent` with `local_init`. Each such variable becomes `local`, and
// every iteration starts by assigning the original to it.
#include "compiler/flang/fir/loops/nests.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

mlir::Attribute withoutCopy(fir::LocalitySpecifierOp recipe, Unit& unit) {
  std::string name = (recipe.getSymName() + "_unset").str();
  if (!unit.symbols.lookup(name)) {
    fir::LocalitySpecifierOp local = recipe.clone();
    local.setSymName(name);
    local.setLocalitySpecifierType(fir::LocalitySpecifierType::Local);
    local.getCopyRegion().dropAllReferences();
    local.getCopyRegion().getBlocks().clear();
    unit.symbols.insert(local, recipe->getIterator());
  }
  return mlir::FlatSymbolRefAttr::get(recipe.getContext(), name);
}

}  // namespace

void assignInitialisedLocals(Unit& unit) {
  for (fir::DoConcurrentLoopOp loop : nested<fir::DoConcurrentLoopOp>(unit.module)) {
    if (!loop.getLocalSyms()) continue;
    auto names = llvm::to_vector(loop.getLocalSymsAttr());
    for (auto [name, original, argument] :
         llvm::zip(names, loop.getLocalVars(), loop.getRegionLocalArgs())) {
      auto recipe = unit.symbols.lookup<fir::LocalitySpecifierOp>(
          cast<mlir::SymbolRefAttr>(name).getRootReference());
      if (recipe.getLocalitySpecifierType() != fir::LocalitySpecifierType::LocalInit) continue;
      name = withoutCopy(recipe, unit);
      hlfir::DeclareOp copy = declarationOn(argument);
      if (!copy) copy = declarationOn(argument.user_begin()->getResult(0));
      Builder builder(copy->getNextNode());
      assignVariable(builder, declarationOf(original), copy);
    }
    loop.setLocalSymsAttr(mlir::ArrayAttr::get(loop.getContext(), names));
  }
}

}  // namespace ferry::flang
