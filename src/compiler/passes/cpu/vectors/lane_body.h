// One copy of a loop's body that runs several iterations at once.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "compiler/passes/cpu/vectors/lane_plan.h"

namespace ferry::passes::cpu {

inline constexpr unsigned kCacheLineBytes = 64;

// A varying value exists twice in the copy: as a vector, and as the scalar of its first lane, which
// gives a consecutive access its address. Whichever of the two nothing uses is removed later.
class LaneBody {
 public:
  LaneBody(const LanePlan& plan, llvm::IRBuilder<>& builder, unsigned lanes, bool streaming)
      : plan_(plan), builder_(builder), lanes_(lanes), streaming_(streaming) {}

  const LanePlan& plan() const { return plan_; }
  llvm::IRBuilder<>& builder() const { return builder_; }
  llvm::Type* widen(llvm::Type* type) const { return llvm::FixedVectorType::get(type, lanes_); }
  unsigned lanes() const { return lanes_; }

  // `vector` is null for a uniform value or a block.
  void define(llvm::Value* original, llvm::Value* scalar, llvm::Value* vector = nullptr);
  llvm::Value* scalar(llvm::Value* original) const {
    return scalars_.lookup_or(original, original);
  }
  llvm::Value* vector(llvm::Value* original);
  llvm::Value* inLane(llvm::Value* original, unsigned lane);

  // All but its phis and its terminator. A null mask stands for all lanes.
  void emitInstructions(llvm::BasicBlock& block, llvm::Value* mask = nullptr);
  void emitInstruction(llvm::Instruction& instruction, llvm::Value* mask = nullptr);
  llvm::Instruction* emitScalar(llvm::Instruction& instruction);

 private:
  llvm::Value* emitFirstLane(llvm::Instruction& instruction, llvm::Value* all, bool masked);
  llvm::Value* emitVector(llvm::Instruction& instruction, llvm::Value* mask);
  llvm::Value* emitRepeated(llvm::Instruction& instruction, llvm::Value* mask);
  // These three are for private arrays, and are in lane_array_access.cpp.
  void emitArrayAccess(llvm::Instruction& access, llvm::Value* mask);
  llvm::AllocaInst* copyOf(llvm::AllocaInst& array);
  std::pair<llvm::Value*, llvm::Value*> offsetOf(llvm::Instruction& access);
  // And these for other memory, in lane_memory.cpp.
  void emitLoad(llvm::LoadInst& load, llvm::Value* mask);
  bool emitWithNeighbours(llvm::LoadInst& load);
  void emitStore(llvm::StoreInst& store, llvm::Value* mask);
  llvm::SmallVector<llvm::Value*> addressesOf(llvm::Instruction& access, llvm::Value* mask);

  const LanePlan& plan_;
  llvm::IRBuilder<>& builder_;
  unsigned lanes_;
  bool streaming_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> scalars_;
  llvm::DenseMap<llvm::Value*, llvm::Value*> vectors_;
  llvm::DenseMap<llvm::AllocaInst*, llvm::AllocaInst*> arrays_;  // their copies with vectors
};

// Copies the control flow. It starts where the builder is, with the header's phis defined, and
// leaves the builder at the end of the latch.
void emitFlow(LaneBody& body);

// In front of the plan's loop.
llvm::BasicBlock* newBlock(const LanePlan& plan, const char* name);

// What held within one iteration need not hold between those that now run together.
void forgetAliasScopes(llvm::Instruction& copy);

// Keeps LLVM's vectoriser off the loop that this branch closes.
void markWidened(llvm::Instruction& branch);

}  // namespace ferry::passes::cpu
