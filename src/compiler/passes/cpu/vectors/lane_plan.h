// Whether a loop's iterations can run side by side in vector lanes, inner loops and all.
//
// A value is uniform when all lanes agree on it, and varying otherwise. While every branch
// is uniform the lanes stay together; in the region of a varying branch they need masks.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

#include <optional>
#include <string>
#include <vector>

#include "compiler/passes/cpu/loops/loop_tags.h"
#include "compiler/passes/cpu/vectors/lane_arrays.h"
#include "compiler/passes/cpu/vectors/lane_reductions.h"
#include "compiler/passes/cpu/vectors/lane_regions.h"

namespace ferry::passes::cpu {

class LanePlan {
 public:
  // Without `arrays`, all lanes are taken to share the function's variables.
  LanePlan(llvm::Loop& loop, LoopAnalyses& analyses, LaneArrays arrays = {});

  // Empty when the loop can be widened.
  const std::string& obstacle() const { return obstacle_; }

  llvm::Loop& loop() const { return loop_; }
  LoopAnalyses& analyses() const { return analyses_; }
  bool isVarying(const llvm::Value* value) const { return varying_.contains(value); }
  // Whether neighbouring lanes of a load or store reach neighbouring elements.
  bool isConsecutive(const llvm::Instruction& access) const {
    return consecutive_.contains(&access);
  }
  // The bytes from one lane's element to the next lane's, if that is a constant.
  std::optional<int64_t> spacingOf(const llvm::Instruction& access) const;
  const LaneArrays& arrays() const { return arrays_; }
  // Whether it has no vector form, and is run for one lane after another.
  bool isRepeated(const llvm::Instruction& instruction) const {
    return repeated_.contains(&instruction);
  }
  bool repeatsAny() const { return !repeated_.empty(); }
  const std::vector<llvm::PHINode*>& inductions() const { return inductions_; }
  const std::vector<LaneReduction>& reductions() const { return reductions_; }
  const LaneRegions& regions() const { return regions_; }
  bool needsMasks() const { return !regions_.empty(); }
  // Whether it may run with some lanes idle.
  bool isConditional(const llvm::BasicBlock& block) const;
  // Whether some iteration stores to a fixed place, as the last one does for lastprivate.
  bool storesLastValue() const { return stores_last_value_; }
  // The loads and stores whose addresses vary.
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
  void spreadVarying(llvm::SmallVector<llvm::Value*> pending);
  std::string examine(llvm::Instruction& instruction);
  std::optional<Stride> strideOf(llvm::Value* value);
  std::optional<Stride> strideOfOperation(llvm::Instruction& instruction);
  std::optional<Stride> strideOfArithmetic(llvm::BinaryOperator& operation);
  std::optional<Stride> strideOfAddress(llvm::GetElementPtrInst& address);
  std::optional<Stride> strideOfInnerPhi(llvm::PHINode& phi);

  llvm::Loop& loop_;
  LoopAnalyses& analyses_;
  LaneArrays arrays_;
  llvm::SmallPtrSet<const llvm::Value*, 32> varying_;
  llvm::SmallPtrSet<const llvm::Value*, 4> repeated_;
  llvm::SmallPtrSet<const llvm::Value*, 16> consecutive_;
  llvm::DenseMap<const llvm::Value*, std::optional<Stride>> strides_;
  std::vector<llvm::PHINode*> inductions_;
  std::vector<LaneReduction> reductions_;
  std::vector<llvm::Instruction*> accesses_;
  LaneRegions regions_;
  bool stores_last_value_ = false;
  std::string obstacle_;
};

}  // namespace ferry::passes::cpu
