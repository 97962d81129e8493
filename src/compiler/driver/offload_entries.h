// The table of kernels, variables and requirements in a front end's host IR: abi::OffloadEntry.
#pragma once

#include <llvm/IR/Module.h>

#include <cstdint>
#include <string>
#include <vector>

namespace ferry::driver {

class OffloadEntry {
 public:
  explicit OffloadEntry(llvm::GlobalVariable& variable) : variable_(&variable) {}

  static std::vector<OffloadEntry> allOf(llvm::Module& host);
  // Adds the entry of a declare-target variable whose device copy is called `name`.
  static void addFor(llvm::GlobalVariable& variable, const std::string& name);

  llvm::GlobalVariable& variable() const { return *variable_; }
  // The host's variable, or the byte that identifies a kernel. Null for a requirement.
  llvm::GlobalVariable* target() const;
  std::string name() const;
  // The bits of a `requires` entry; 0 for any other.
  uint64_t requirements() const;

  // Also renames the entry's own symbol, by which the linker merges duplicates.
  void rename(const std::string& name);
  void addRequirements(uint64_t bits);

 private:
  llvm::Constant* field(unsigned index) const;
  void setField(unsigned index, llvm::Constant* value);

  llvm::GlobalVariable* variable_;
};

}  // namespace ferry::driver
