// Flang's phases, one at a time. The headers behind them take minutes to compile, so nothing else
// includes those.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "compiler/flang/side.h"

namespace Fortran::frontend {
class CompilerInstance;
}
namespace Fortran::parser {
class AllCookedSources;
struct Program;
}  // namespace Fortran::parser
namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm
namespace mlir {
class MLIRContext;
class ModuleOp;
}  // namespace mlir

namespace ferry::flang {

// Thrown when Flang has already told the user what is wrong.
struct FlangFailed {};

class FrontEnd {
 public:
  // Takes the flags that follow `flang -fc1`, and calls `compile` for the source that they name.
  static void run(const std::vector<const char*>& flags,
                  const std::function<void(FrontEnd&)>& compile);

  virtual ~FrontEnd() = default;

  // The source after preprocessing, in lower case and with each directive on one line. The parse
  // tree's names point into it.
  struct Characters {
    char* begin;
    char* end;
  };
  virtual Characters prescan() = 0;
  virtual Fortran::parser::Program& parse() = 0;
  // Checks the tree, gives it symbols and types, and writes the module files.
  virtual void analyse() = 0;
  // To HLFIR, before any pass. The caller owns the module.
  virtual mlir::ModuleOp lower(mlir::MLIRContext& context, Side side) = 0;
  // Runs Flang's passes from HLFIR on, for the target that the module names.
  virtual std::unique_ptr<llvm::Module> translate(mlir::ModuleOp module, Side side,
                                                  llvm::LLVMContext& context) = 0;

  enum class Concurrent { Serial, OnHost, OnDevice };  // -fdo-concurrent-to-openmp
  struct Options {
    std::string source;  // as the user named it
    bool only_checks = false;
    bool warns = true;
    Concurrent concurrent = Concurrent::Serial;
    unsigned openmp_version = 0;
  };
  virtual Options options() const = 0;
  virtual const Fortran::parser::AllCookedSources& sources() const = 0;
};

}  // namespace ferry::flang
