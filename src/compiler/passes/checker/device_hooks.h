#pragma once

#include "abi/arch.h"
#include "compiler/passes/checker/hooks.h"

namespace ferry::passes::checker {

class DeviceHooks : public Hooks {
 public:
  DeviceHooks(llvm::Module& module, abi::Isa isa) : Hooks(module), isa_(isa) {}

  bool onCpu() const { return isa_ == abi::Isa::Cpu; }

  // Which of the simulated threads on this host thread is running.
  llvm::Value* lane(llvm::IRBuilder<>& builder) const;

  void step(llvm::Instruction* before, abi::check::Step step, llvm::Value* first = nullptr,
            llvm::Value* second = nullptr);

  // Calls a routine such as omp_get_team_num, and widens its answer to 64 bits.
  llvm::Value* ask(llvm::IRBuilder<>& builder, llvm::StringRef routine,
                   llvm::Value* argument = nullptr);

 private:
  abi::Isa isa_;
};

}  // namespace ferry::passes::checker
