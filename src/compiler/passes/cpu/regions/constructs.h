// The one form that the constructs of both front ends have while the cpu passes work on them.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <optional>
#include <vector>

#include "compiler/passes/common/editing.h"

namespace ferry::passes::cpu {

enum class Level { Teams, Parallel };

// A teams or parallel construct: a call to a placeholder, which takes the region's function, two
// clauses and the captured values. The function takes two pointers that mean nothing, then those.
class Fork {
 public:
  static Fork create(llvm::IRBuilder<>& builder, Level level, llvm::Function& region,
                     llvm::Value* count, llvm::Value* thread_limit,
                     llvm::ArrayRef<llvm::Value*> captures);
  static std::optional<Fork> of(llvm::Value& value);
  static std::vector<Fork> in(llvm::Function& function);
  static std::vector<Fork> in(llvm::Module& module);

  llvm::CallInst& call() const { return *call_; }
  Level level() const { return level_; }
  llvm::Function& region() const { return *llvm::cast<llvm::Function>(call_->getArgOperand(0)); }
  // num_teams or num_threads. This and the next are 0 where there is no clause.
  llvm::Value* count() const { return call_->getArgOperand(1); }
  llvm::Value* threadLimit() const { return call_->getArgOperand(2); }
  void dropCount() const {
    call_->setArgOperand(1, llvm::Constant::getNullValue(count()->getType()));
  }
  llvm::SmallVector<llvm::Value*> captures() const;
  // The region's parameter that a captured value, an operand of the call, arrives in.
  llvm::Argument& parameterFor(const llvm::Use& capture) const;

  // A block on the caller's stack that holds the captured values, filled in just before the fork.
  llvm::Value* packCaptures() const;
  // Calls a function like the region's with the values in such a block.
  llvm::CallInst* callWithPacked(llvm::IRBuilder<>& builder, llvm::Function& function,
                                 llvm::Value* block) const;

 private:
  Fork(llvm::CallInst& call, Level level) : call_(&call), level_(level) {}
  llvm::StructType* blockType() const;

  llvm::CallInst* call_;
  Level level_;
};

llvm::CallInst* callRegion(llvm::IRBuilder<>& builder, llvm::Function& region,
                           llvm::ArrayRef<llvm::Value*> captures);

// A reduction's combining step lies between these two calls. Both take a lock, and until
// forgetPrivateCopies the first also takes the addresses of the private copies.
inline constexpr llvm::StringLiteral kBeginCombine = "__ferry_begin_combine";
inline constexpr llvm::StringLiteral kEndCombine = "__ferry_end_combine";
void forgetPrivateCopies(llvm::Function& function);

// An internal function with an empty entry block, built for the same processor as `sibling`.
llvm::Function* createSibling(llvm::Function& sibling, llvm::FunctionType* type,
                              const llvm::Twine& name);

// Also removes the callee, when this was its last use.
void inlineCall(llvm::CallInst& call);

}  // namespace ferry::passes::cpu
