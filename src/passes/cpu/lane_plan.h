// Whether a loop's iterations can run side by side in vector lanes, inner loops and all.
//
// A value is uniform when all lanes agree on it, and varying otherwise. The plan requires every
// branch to be uniform, so the lanes stay together and need no masks. Other loops are left to
// LLVM's vectoriser, which masks but only takes innermost loops.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

#include <optional>
#include <string>
#include <vector>

#include "passes/cpu/loop_analyses.h"

namespace ferry::passes::cpu {

// A value of which each lane keeps its own part, until the loop ends.
struct LaneReduction {
  llvm::PHINode* phi;
  llvm::Instruction* update;
  bool is_sum;  // else a minimum or a maximum
};

class LanePlan {
 public:
  LanePlan(llvm::Loop& loop, LoopAnalyses& analyses);

  // Empty when the loop can be widened.
  const std::string& obstacle() const { return obstacle_; }

  llvm::Loop& loop() const { return loop_; }
  LoopAnalyses& analyses() const { return analyses_; }
  bool isVarying(const llvm::Value* value) const { return varying_.contains(value); }
  // Whether neighbouring lanes of a load or store reach neighbouring elements.
  bool isConsecutive(const llvm::Instruction& access) const {
    return consecutive_.contains(&access);
  }
  const std::vector<llvm::PHINode*>& inductions() const { return inductions_; }
  const std::vector<LaneReduction>& reductions() const { return reductions_; }
  // The varying loads and stores.
  const std::vector<llvm::Instruction*>& accesses() const { return accesses_; }

 private:
  // How much a value grows from one lane to the next, and whether it does so without wrapping.
  struct Stride {
    int64_t step = 0;
    bool no_signed_wrap = true;
    bool no_unsigned_wrap = true;
  };

  std::string examine();
  bool classifyHeaderPhi(llvm::PHINode& phi);
  bool leavesOnlyKnownValues() const;
  void findVarying();
  std::string examine(llvm::Instruction& instruction);
  std::optional<Stride> strideOf(llvm::Value* value);
  std::optional<Stride> strideOfOperation(llvm::Instruction& instruction);
  std::optional<Stride> strideOfArithmetic(llvm::BinaryOperator& operation);
  std::optional<Stride> strideOfAddress(llvm::GetElementPtrInst& address);
  std::optional<Stride> strideOfInnerPhi(llvm::PHINode& phi);

  llvm::Loop& loop_;
  LoopAnalyses& analyses_;
  llvm::SmallPtrSet<const llvm::Value*, 32> varying_;
  llvm::SmallPtrSet<const llvm::Value*, 16> consecutive_;
  llvm::DenseMap<llvm::Value*, std::optional<Stride>> strides_;
  std::vector<llvm::PHINode*> inductions_;
  std::vector<LaneReduction> reductions_;
  std::vector<llvm::Instruction*> accesses_;
  std::string obstacle_;
};

}  // namespace ferry::passes::cpu
