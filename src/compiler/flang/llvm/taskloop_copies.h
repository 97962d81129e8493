// Flang's routine that copies a taskloop's `firstprivate` variables expects a task's captures right
// after the task, where libomp happens to put them. This has it follow the task's pointer to them.
#pragma once

#include <llvm/IR/Module.h>

namespace ferry::flang {

void repairTaskloopCopies(llvm::Module& device);

}  // namespace ferry::flang
