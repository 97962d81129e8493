// Host and device find a kernel by its file, procedure and line, and number those that agree in all
// three as they meet them, which they do in different orders. A metadirective's copies of a region
// do agree. So each after the first gets a file name of its own in front of its real location, from
// which the translation makes the kernel's name.
#include "compiler/flang/fir/ir.h"
#include "compiler/flang/fir/missing_clauses.h"

namespace ferry::flang {

void tellKernelsApart(Unit& unit) {
  std::map<std::pair<llvm::StringRef, unsigned>, int> seen;
  for (omp::TargetOp target : nested<omp::TargetOp>(unit.module)) {
    auto place = target.getLoc()->findInstanceOf<mlir::FileLineColLoc>();
    int copy = seen[{place.getFilename(), place.getLine()}]++;
    if (copy == 0) continue;
    mlir::Location own = mlir::FileLineColLoc::get(
        target.getContext(), fmt::format("{}/{}", place.getFilename().str(), copy), place.getLine(),
        place.getColumn());
    target->setLoc(mlir::FusedLoc::get(target.getContext(), {own, target.getLoc()}));
  }
}

}  // namespace ferry::flang
