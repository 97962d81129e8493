// Finding, making and changing regions, for the passes that give a kernel other constructs than its
// front end did.
#pragma once

#include "compiler/passes/openmp/regions.h"

namespace ferry::passes::openmp {

// The teams construct, in either style, among the functions that one kernel reaches.
std::optional<Teams> teamsAmong(llvm::ArrayRef<llvm::Function*> functions);

// Writes a parallel construct with no clauses, in Clang's style for the module's target.
void emitParallel(llvm::IRBuilder<>& builder, llvm::Function& region,
                  llvm::ArrayRef<llvm::Value*> captures);

// Replaces a construct in the host's style by one that also captures these. Returns its region,
// whose last parameters they are.
llvm::Function& alsoCapture(Parallel parallel, llvm::ArrayRef<llvm::Value*> values);

// Says that the kernel has no sequential code.
void startAllThreads(TargetRegion start);

// For cpu, the call that gives a local the memory that an `allocate` directive asks for.
class AllocatedLocal : public CallView<AllocatedLocal> {
 public:
  static constexpr Entry kEntries[] = {Entry::Allocate};
  using CallView::CallView;

  llvm::Value* bytes() const { return operand(call().arg_size() - 2); }
  llvm::Align alignment() const;
  bool isInTeamMemory() const;  // omp_pteam_mem_alloc
  // Empty unless values have names.
  llvm::StringRef variableName() const;
  // Removes the call, and those that free the memory.
  void replaceWith(llvm::Value& address) const;
};

}  // namespace ferry::passes::openmp
