#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// Under unified shared memory a declare-target variable X stays on the host, and device code finds
// its address in X_decl_tgt_ref_ptr. Flang's kernels use that pointer as if it were the variable.
// This makes them name X, as Flang's procedures do; the device link then sends every use of X, in
// whichever file, through the pointer.
void repairSharedVariables(llvm::Module& device);

}  // namespace ferry::flang
