// From the paths through Fortran variables of abi/fortran_items.h to the planner's clauses.
//
// A path's piece becomes a clause for its bytes, and each descriptor on the way one that attaches
// it. The blocks that hold those descriptors are mapped only where a kernel has no other way to
// find them. So `enter data map(grid%u)` leaves `grid` absent, and a later region that uses `grid`
// maps that afresh and attaches the `u` that is there.
#pragma once

#include <vector>

#include "abi/fortran_items.h"
#include "runtime/events/events.h"
#include "runtime/mapping/plan.h"

namespace ferry::runtime {

inline bool isFortranStep(uint64_t type) {
  return (type & abi::fortran::kFortranStep) == abi::fortran::kFortranStep;
}

// Makes a clause span those elements of its array, which has gaps.
void spanElements(mapping::Clause& clause, size_t first, size_t count);
// The clause for the elements that a descriptor describes, in the block that starts at `base`.
mapping::Clause clauseForData(const mapping::FortranArray& array, mapping::Address base,
                              uint64_t type, const char* name);
mapping::Clause clauseForDescriptor(const mapping::FortranArray& array, uint64_t type,
                                    const char* name);

class FortranItems {
 public:
  FortranItems(std::vector<mapping::Clause>& clauses, events::DirectiveKind kind)
      : clauses_(clauses), kind_(kind) {}

  void add(const abi::Items& items, uint32_t index);
  void finish() {
    if (blocks_) finishBlocks();
  }

 private:
  struct Step;
  struct Block;
  struct Lookup;
  static constexpr size_t kNone = SIZE_MAX;

  void addRoot(const Step& step);
  void addDescriptor(const Step& step);
  void addPiece(const Step& step);
  void enterBlock(mapping::Address base, const Step& step);
  void finishBlocks();
  bool needsSpan(const Block& block) const;
  mapping::Clause spanOf(const Block& block) const;

  std::vector<mapping::Clause>& clauses_;
  events::DirectiveKind kind_;
  // This thread's, once there is a step.
  std::vector<Block>* blocks_ = nullptr;
  std::vector<Lookup>* lookups_ = nullptr;
  size_t current_ = kNone;   // the block that the path has reached
  bool path_ended_ = false;  // at a null address
};

}  // namespace ferry::runtime
