#pragma once

namespace llvm {
class Module;
}

namespace ferry::driver {

// For `target nowait firstprivate(array)` Flang allocates a descriptor once, where the array is
// declared, and frees it after each run of the region. This allocates it for each run.
void repairDeferredCopies(llvm::Module& host);

}  // namespace ferry::driver
