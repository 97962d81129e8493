// Recognising an array of a reduction that the loop only updates, and never reads.
#pragma once

#include "compiler/passes/gpu/reductions/reduction_call.h"
#include "compiler/passes/gpu/shapes/arrays/update.h"

namespace ferry::passes {

// Where the updates may go, in a user's words.
inline constexpr std::string_view kOneTableForEachTeam = "the threads of a team share one table";
inline constexpr std::string_view kOriginalByAtomics = "all threads update the original atomically";

struct ArrayUpdates {
  llvm::Type* element = nullptr;  // of a complex number, one part
  abi::TableOperation operation = abi::TableOperation::Add;
  llvm::Constant* initial = nullptr;  // what each element of a copy starts from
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

  // The shared memory that the kernel's arrays may still take, and that one table may.
  uint64_t room() const;
  uint64_t roomForTable() const;
  llvm::Value* addTable(uint64_t table_bytes, const char* name = "table") const;

  // Erases each update, and has `send` write what stands for it. Leaves the builder at `end`.
  void replaceUpdates(
      llvm::IRBuilder<>& builder,
      llvm::function_ref<void(llvm::Value* offset, llvm::Value* contribution)> send) const;
};

bool fitsSmallRecord(const ReductionItem& item);

// Nothing if the loop uses the item in another way, or if it does better in registers.
std::optional<ArrayUpdates> findArrayUpdates(const ReductionItem& item,
                                             const ReductionCall& reduction);

}  // namespace ferry::passes
