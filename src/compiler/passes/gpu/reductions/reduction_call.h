// A reduction, between describeReductions and lowerReductions, is a call
//
//   %has_result = call i32 @__ferry_pending_reduction(i32 SCOPE, ptr COMBINER, ITEM...)
//
// that names its private variables directly, so that passes can follow them. COMBINER is the front
// end's function, which takes two lists with a pointer for each item.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include <vector>

#include "abi/reduction.h"

namespace ferry::passes {

inline constexpr llvm::StringLiteral kReduce = "__ferry_pending_reduction";

struct ReductionItem {
  llvm::Value* data = nullptr;  // a null pointer once the item is reduced in some other way
  uint64_t bytes = 0;
  uint64_t alignment = 1;
  // The Fortran descriptor, by value, through which the combiner expects the data; or null.
  llvm::Value* descriptor = nullptr;

  bool dropped() const { return llvm::isa<llvm::ConstantPointerNull>(data); }
};

// Whether it is the private variable of a reduction, even one that was skipped.
bool isReducedCopy(llvm::AllocaInst& variable);

// Whether the instruction only helps to build the descriptor of a reduction's item.
bool isDescriptorOfReduction(const llvm::Instruction& instruction);

class ReductionCall {
 public:
  static ReductionCall create(llvm::IRBuilder<>& builder, abi::ReductionScope scope,
                              llvm::Function& combiner, llvm::ArrayRef<ReductionItem> items);
  static std::vector<ReductionCall> allIn(llvm::Function& function);

  llvm::CallInst& call() const { return *call_; }
  abi::ReductionScope scope() const;
  void setScope(abi::ReductionScope scope) const;
  bool crossesTeams() const;
  llvm::Function& combiner() const;
  std::vector<ReductionItem> items() const;
  void dropItem(size_t index) const;

  // What a thread runs, and writes, when it has the result: the merge into the original variables.
  llvm::SmallVector<llvm::BasicBlock*> mergeBlocks() const;
  std::vector<llvm::Instruction*> mergeWrites() const;
  // Lets every thread merge its own values. Ends this object's life.
  void skip() const;

 private:
  explicit ReductionCall(llvm::CallInst* call) : call_(call) {}

  llvm::CallInst* call_;
};

}  // namespace ferry::passes
