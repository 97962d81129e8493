#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// Under -gline-tables-only Flang still describes a kernel's first parameter, on which LLVM's DWARF
// writer crashes.
void repairLineTables(llvm::Module& module);

}  // namespace ferry::flang
