#include "compiler/flang/llvm/line_tables.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace ferry::flang {

void repairLineTables(llvm::Module& module) {
  for (llvm::Function& function : module) {
    llvm::DISubprogram* description = function.getSubprogram();
    if (!description || !description->isDefinition()) continue;
    if (description->getUnit()->getEmissionKind() == llvm::DICompileUnit::FullDebug) continue;
    for (llvm::Instruction& instruction : llvm::instructions(function))
      instruction.dropDbgRecords();
  }
}

}  // namespace ferry::flang
