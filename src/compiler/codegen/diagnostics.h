#pragma once

#include <llvm/IR/LLVMContext.h>

#include "compiler/passes/context.h"

namespace ferry::codegen {

// Makes LLVM's errors those of the context.
void collectDiagnostics(llvm::LLVMContext& from, passes::Context& context);

}  // namespace ferry::codegen
