// Flang tells the runtime that most maps are of a variable called "unknown". Messages and traces
// need the real names.
#include "compiler/flang/fir/constructs.h"
#include "compiler/flang/fir/passes.h"

namespace ferry::flang {
namespace {

// A map's name reaches the runtime through its location. Flang writes the name and the file in the
// opposite order to Clang, so each takes the other's place. With no line, all maps of one name
// share a string: the translation looks through all earlier ones for each new one.
void nameMap(omp::MapInfoOp map, llvm::StringRef inherited, const SourceLocation& where) {
  llvm::StringRef own = map.getName().value_or("");
  llvm::StringRef name = own.empty() || own.ends_with(".implicit_map") ? inherited : own;
  mlir::Builder builder(map);
  map->setLoc(mlir::NameLoc::get(builder.getStringAttr(where.file),
                                 mlir::FileLineColLoc::get(builder.getStringAttr(name), 0, 0)));
  for (Value member : map.getMembers())
    nameMap(member.getDefiningOp<omp::MapInfoOp>(), name, where);
}

}  // namespace

void nameMaps(Unit& unit) {
  for (Operation* directive : nested<omp::MapClauseOwningOpInterface>(unit.module))
    for (omp::MapInfoOp map : mapsOf(directive))
      if (llvm::none_of(map->getUsers(), llvm::IsaPred<omp::MapInfoOp>))
        nameMap(map, "unknown", locationOf(directive));
}

}  // namespace ferry::flang
