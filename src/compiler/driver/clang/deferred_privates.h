#pragma once

namespace llvm {
class Module;
}

namespace ferry::driver {

// For `target nowait firstprivate(array_or_struct)` Clang copies the variable into the task, and
// then hands the runtime the original's address. The kernel would see later changes, or a dead
// stack frame. This makes the launch use the task's copy.
void launchWithTaskCopies(llvm::Module& host);

}  // namespace ferry::driver
