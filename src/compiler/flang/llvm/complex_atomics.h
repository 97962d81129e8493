#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// For `atomic` on a complex variable, Flang tells the library the size of a pointer instead of the
// variable's, so half of a complex(8) is lost.
void repairComplexAtomics(llvm::Module& module);

}  // namespace ferry::flang
