// What the passes of one device link share.
#pragma once

#include <llvm/IR/Module.h>

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "abi/image.h"
#include "compiler/passes/options.h"
#include "support/error.h"

namespace llvm {
class TargetMachine;
}

namespace ferry::passes {

class Context {
 public:
  explicit Context(Options options);
  ~Context();

  const Options& options() const { return options_; }
  const abi::Arch& arch() const { return options_.arch; }

  // The code generator that the module is optimised for: the vendor's, for a simulated GPU too,
  // until a pass retargets it.
  llvm::TargetMachine& machine() { return *machine_; }
  void retarget(const abi::Arch& arch);

  // What the image will say about each kernel. Passes fill in what they decide.
  std::vector<abi::KernelInfo>& kernels() { return kernels_; }
  abi::KernelInfo& info(const llvm::Function& kernel);
  std::vector<llvm::Function*> kernelFunctions(llvm::Module& module) const;

  // A user's errors are collected, so that one link reports them all. The pipeline stops after
  // the pass that added any.
  void error(const SourceLocation& where, const std::string& message);
  void throwErrors();

  // For -Rpass=ferry: the shape that a kernel got.
  void remark(const SourceLocation& where, const std::string& message) const;
  // For -Rpass-missed=ferry: what stood in the way of a better one.
  void missed(const SourceLocation& where, const std::string& message) const;

 private:
  void sayOnce(const SourceLocation& where, const std::string& remark) const;

  Options options_;
  std::unique_ptr<llvm::TargetMachine> machine_;
  std::vector<abi::KernelInfo> kernels_;
  std::vector<Error> errors_;
  mutable std::set<std::string> said_;
};

// The user's source line. Device IR carries lines whether or not it was built with -g.
SourceLocation locationOf(const llvm::Instruction& instruction);
SourceLocation locationOf(const abi::KernelInfo& kernel);
// For use inside a remark: "line 12", or "a directive" for code that Flang gives no line.
std::string nameOfLine(const llvm::Instruction& instruction);

}  // namespace ferry::passes
