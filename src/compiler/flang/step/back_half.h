// The parts of FrontEnd that need MLIR's headers and not those of Flang's semantics.
#pragma once

#include <memory>
#include <string>

#include "compiler/flang/step/front_end.h"

namespace Fortran::common {
class MathOptionsBase;
}
namespace Fortran::frontend {
class CodeGenOptions;
}

namespace ferry::flang {

void loadDialects(mlir::MLIRContext& context);

std::unique_ptr<llvm::Module> translateToLlvm(mlir::ModuleOp module,
                                              const Fortran::frontend::CodeGenOptions& options,
                                              const Fortran::common::MathOptionsBase& math,
                                              bool wraps_integers, const std::string& source,
                                              llvm::LLVMContext& context);

}  // namespace ferry::flang
