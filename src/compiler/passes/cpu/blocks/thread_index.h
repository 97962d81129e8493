// A value that is the thread's number, row or column plus team values, with nothing wrapping
// around.
#pragma once

#include <optional>

#include "compiler/passes/cpu/blocks/team_values.h"

namespace ferry::passes::cpu {

// thread / length or thread % length, in any of the ways to write them.
struct RowUse {
  uint32_t length;
  bool is_column;
};

// Only for a length that the team is known to be a whole number of.
std::optional<RowUse> asRowUse(const llvm::Value& value, const Stretches& stretches);
Threads allInRows(const Stretches& stretches, uint32_t length);

struct ThreadIndex {
  bool is_signed;  // how its terms, and the value itself, are to be read
  llvm::SmallVector<llvm::Value*, 2> added = {}, subtracted = {};
  std::optional<RowUse> row_use = {};  // what it has in place of the number
};

// The stretches, with the phis that hoistTeamValues returned for them.
struct TeamValues {
  const Stretches& stretches;
  const PhiSet& varying;

  bool contains(llvm::Value* value) const;
  std::optional<ThreadIndex> asThreadIndex(llvm::Value* value, bool is_signed) const;
};

}  // namespace ferry::passes::cpu
