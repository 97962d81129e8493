// Leaves a device's module with nothing but what can run there.
//
// Flang lowers all of a source for the device too, and would then translate the host's statements
// around each target region, many of which it cannot. Here a host procedure either goes, or keeps
// only its regions, with stand-ins for their operands:
//
//   n = grid%extent()                          %1 = alloca
//   !$omp target map(a(1:n))         -->       omp.target map(%1) { ... }
//   ...
#include "compiler/flang/fir/maps/list_items.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

// The translation finds a `declare target` variable by its address, and makes it no parameter.
Value standIn(Builder& builder, omp::MapInfoOp map, Unit& unit) {
  fir::GlobalOp global = declaredGlobalOf(map, unit);
  Value variable;
  if (global)
    variable = builder.make<fir::AddrOfOp>(global.resultType(), global.getSymbol());
  else
    variable = builder.make<fir::AllocaOp>(isByValue(map) ? map.getVarType() : builder.getI8Type());
  omp::MapInfoOp copy = makeMap(builder, variable, MapFlags::to, map.getName().value_or(""));
  copy.setMapCaptureType(map.getMapCaptureType());
  return copy;
}

void cutOffFromHost(omp::TargetOp target, Unit& unit) {
  for (mlir::BlockArgument argument : llvm::to_vector(argumentsOf(target).getMapBlockArgs()))
    if (isNamedItem(mapOf(argument))) eraseMap(argument);
  target.getDependVarsMutable().clear();
  target.removeDependKindsAttr();
  target.getDeviceMutable().clear();
  target.getIfExprMutable().clear();
  target.setNowait(false);

  Builder builder(target);
  for (mlir::OpOperand& operand : target->getOpOperands()) {
    Value value = operand.get();
    if (auto map = value.getDefiningOp<omp::MapInfoOp>())
      operand.set(standIn(builder, map, unit));
    else if (isResultOf<arith::ConstantOp>(value))
      operand.set(builder.clone(*value.getDefiningOp())->getResult(0));
    else if (fir::isa_ref_type(value.getType()))
      operand.set(
          builder.convert(builder.make<fir::AllocaOp>(builder.getI8Type()), value.getType()));
    else
      operand.set(builder.make<fir::UndefOp>(value.getType()));
  }
}

void keepOnlyRegions(mlir::func::FuncOp function, const std::vector<omp::TargetOp>& targets,
                     Unit& unit) {
  mlir::Region& body = function.getBody();
  auto* kept = new mlir::Block;
  body.push_front(kept);
  auto end = mlir::OpBuilder::atBlockEnd(kept);
  Operation* exit = mlir::func::ReturnOp::create(end, function.getLoc());
  for (omp::TargetOp target : targets) {
    target->moveBefore(exit);
    cutOffFromHost(target, unit);
  }
  for (mlir::Block& block : llvm::drop_begin(body)) block.dropAllReferences();
  for (mlir::Block& block : llvm::drop_begin(body)) block.dropAllDefinedValueUses();
  while (!body.hasOneBlock()) body.back().erase();
  function.setType(end.getFunctionType({}, {}));
  function.removeArgAttrsAttr();
  function.removeResAttrsAttr();
  // This has the translation delete what is left of it, once the kernels are out.
  cast<omp::DeclareTargetInterface>(*function).setDeclareTarget(
      omp::DeclareTargetDeviceType::host, omp::DeclareTargetCaptureClause::to, /*automap=*/false);
}

// Type descriptions and procedure pointers may still name a host procedure.
void forgetHostProcedures(const llvm::DenseSet<mlir::StringAttr>& gone, Unit& unit) {
  for (fir::AddrOfOp address : nested<fir::AddrOfOp>(unit.module)) {
    if (!gone.contains(address.getSymbol().getRootReference())) continue;
    address.replaceAllUsesWith(Builder(address).zero(address.getType()));
    address.erase();
  }
}

}  // namespace

void keepDeviceCode(Unit& unit) {
  llvm::DenseSet<mlir::StringAttr> gone;
  for (auto function : llvm::make_early_inc_range(unit.module.getOps<mlir::func::FuncOp>())) {
    if (function.isExternal()) continue;
    std::vector<omp::TargetOp> targets = nested<omp::TargetOp>(function);
    if (runsOnDevice(function)) {
      for (omp::TargetOp target : targets) cutOffFromHost(target, unit);
      continue;
    }
    gone.insert(function.getSymNameAttr());
    function->removeAttr("llvm.linkage");
    function.setVisibility(targets.empty() ? mlir::SymbolTable::Visibility::Private
                                           : mlir::SymbolTable::Visibility::Public);
    if (targets.empty())
      function.eraseBody();
    else
      keepOnlyRegions(function, targets, unit);
  }
  forgetHostProcedures(gone, unit);
  for (auto mapper : llvm::make_early_inc_range(unit.module.getOps<omp::DeclareMapperOp>()))
    unit.symbols.erase(mapper);
}

}  // namespace ferry::flang
