// Recognising an array of a reduction that the loop only adds to.
#pragma once

#include "passes/gpu/shapes/ir_tools.h"
#include "passes/gpu/shapes/reduction_call.h"

namespace ferry::passes {

// *address = *address OP x OP y ...
struct Update {
  llvm::StoreInst* store;
  llvm::LoadInst* old;
  abi::TableOperation operation;  // Add for floating-point numbers too

  llvm::Value* address() const { return old->getPointerOperand(); }
  // The x, if the update is just one OP; or null.
  llvm::Value* onlyOperand() const;
  // The element's place in the array, in bytes.
  llvm::Value* offset(llvm::IRBuilder<>& builder) const;
  // Erases the load and the store, and returns all that the update would have contributed.
  llvm::Value* takeContribution() const;
};

struct ArrayUpdates {
  llvm::Type* element = nullptr;  // of a complex number, one part
  abi::TableOperation operation = abi::TableOperation::Add;
  uint64_t bytes = 0;
  bool crosses_teams = false;
  bool scattered = false;  // the threads of a team may update different elements at once
  std::vector<Update> updates;
  std::vector<llvm::AllocaInst*> copies;
  std::vector<llvm::StoreInst*> needless;  // what initialises and merges the copies
  // Places that all threads of a team pass once, before and after the updates.
  llvm::Instruction* start = nullptr;
  llvm::Instruction* end = nullptr;
  llvm::Value* original = nullptr;  // its address, known at `start`

  uint32_t elementBytes() const { return element->getPrimitiveSizeInBits() / 8; }
  uint64_t count() const { return bytes / elementBytes(); }
};

bool fitsSmallRecord(const ReductionItem& item);

// Nothing if the loop uses the item in another way, or if it does better in registers.
std::optional<ArrayUpdates> findArrayUpdates(const ReductionItem& item,
                                             const ReductionCall& reduction);

// The shared memory that the kernel's arrays may still take.
uint64_t roomForArrays(llvm::Function& kernel);

}  // namespace ferry::passes
