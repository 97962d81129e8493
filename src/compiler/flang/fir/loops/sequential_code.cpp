// Flang starts all of a GPU's threads at once in a kernel whose only construct is a parallel loop,
// even if there are statements around that. Each thread would then run those too:
//
//   !$omp target
//   s = 0                                every thread has its own s,
//   !$omp parallel do reduction(+: s)
//   ...
//   a(1) = a(1) + s                      and adds it
//
// Such a kernel gets a `taskyield`, as any second construct makes Flang start one thread. The
// host's code needs one too for a `distribute` among statements, whose bounds Flang would crash
// looking for.
#include "compiler/flang/fir/loops/nests.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

constexpr llvm::StringLiteral kHasSequentialCode = "ferry.sequential_code";

// Flang writes out the `firstprivate` of `teams`.
bool startsPrivateCopy(hlfir::AssignOp assign) {
  hlfir::DeclareOp copy = declarationOf(assign.getLhs()), original = declarationOf(assign.getRhs());
  return copy && original && copy != original && copy.getUniqName() == original.getUniqName();
}

bool isStatement(Operation* op) {
  if (auto assign = dyn_cast<hlfir::AssignOp>(op)) return !startsPrivateCopy(assign);
  auto call = dyn_cast<fir::CallOp>(op);
  if (!call) return isa<hlfir::RegionAssignOp, fir::DispatchOp>(op);
  // A function may be there for a bound, and the runtime for a private copy.
  llvm::StringRef name = calleeName(call);
  return name.starts_with("_Fortran") ? name.starts_with("_FortranAio") : call.getNumResults() == 0;
}

bool hasSequentialCode(omp::TargetOp target) {
  return target
      ->walk<mlir::WalkOrder::PreOrder>([](Operation* op) {
        if (isa<omp::ParallelOp>(op)) return mlir::WalkResult::skip();
        return isStatement(op) ? mlir::WalkResult::interrupt() : mlir::WalkResult::advance();
      })
      .wasInterrupted();
}

}  // namespace

// Before other passes add code of their own.
void findSequentialCode(Unit& unit) {
  for (omp::TargetOp target : nested<omp::TargetOp>(unit.module))
    if (hasSequentialCode(target))
      target->setAttr(kHasSequentialCode, mlir::UnitAttr::get(target.getContext()));
}

void keepBoundsInKernels(Unit& unit) {
  for (omp::TargetOp target : nested<omp::TargetOp>(unit.module)) {
    auto nest = llvm::dyn_cast_or_null<omp::LoopNestOp>(target.getInnermostCapturedOmpOp());
    if (nest && wrapperOf<omp::DistributeOp>(nest) && !targetOperandOf(nest.getLoopSteps().front()))
      Builder(constructsOf(nest).front()).make<omp::TaskyieldOp>();
  }
}

void startSequentialKernels(Unit& unit) {
  for (omp::TargetOp target : nested<omp::TargetOp>(unit.module)) {
    omp::TargetRegionFlags mode = target.getKernelExecFlags(target.getInnermostCapturedOmpOp());
    if (!target->hasAttr(kHasSequentialCode) ||
        !omp::bitEnumContainsAny(mode, omp::TargetRegionFlags::spmd) ||
        omp::bitEnumContainsAny(mode, omp::TargetRegionFlags::generic) ||
        nested<omp::ParallelOp>(target).empty())
      continue;
    Builder(nested<omp::ParallelOp>(target).front()).make<omp::TaskyieldOp>();
  }
}

}  // namespace ferry::flang
