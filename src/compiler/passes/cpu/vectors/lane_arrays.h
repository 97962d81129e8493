// The private arrays of a loop's iterations. When the iterations run side by side, each array gets
// a copy with a vector for every element, so that a subscript which all lanes share is one access.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Instructions.h>

#include <string>

namespace ferry::passes::cpu {

class LaneArrays {
 public:
  LaneArrays() = default;
  // Turns the loop's short memset and memcpy on such arrays into loads and stores.
  explicit LaneArrays(llvm::Loop& loop);

  // Why a private variable that the loop writes can have no such copy; empty if all can.
  const std::string& obstacle() const { return obstacle_; }
  // Null unless it is a load or a store of one of them.
  llvm::AllocaInst* arrayOf(const llvm::Instruction& access) const {
    return accesses_.lookup(&access);
  }

  // Lanes with different subscripts pick from all the elements of a short array, which then can
  // stay in registers. Gives the number of those elements, and 0 for any other access.
  unsigned elementsToPickFrom(const llvm::Instruction& access) const;

 private:
  std::string add(llvm::AllocaInst& array, const llvm::Loop& loop);

  llvm::DenseMap<const llvm::Instruction*, llvm::AllocaInst*> accesses_;
  uint64_t bytes_ = 0;
  std::string obstacle_;
};

}  // namespace ferry::passes::cpu
