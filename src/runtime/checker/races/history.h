// A cell has no room for when an access was made, or by which task. For the few that are made under
// a lock, in a task or in a nested region, a cache holds that. What falls out of it is forgotten.
#pragma once

#include <atomic>

#include "abi/race_cells.h"
#include "runtime/checker/races/strands.h"

namespace ferry::checker::history {

struct Record {
  abi::check::Label label = 0;  // zero for none
  const Site* site = nullptr;
  uint64_t time = 0;       // of locks.h
  strands::Strand strand;  // without a node outside tasks and nested regions
};

struct Entry {
  std::atomic<Address> cell;
  std::atomic<bool> busy;
  Record write;
  Record read;
};

void start();
void forget(Range range);

// One cell's entry, for this thread alone.
class Visit {
 public:
  // Unless it is to `record`, it finds only an entry that the cell already has.
  Visit(Address address, bool record);
  ~Visit();
  Visit(const Visit&) = delete;
  Visit& operator=(const Visit&) = delete;

  // May be null.
  Entry* entry() const { return entry_; }

 private:
  Entry* entry_ = nullptr;
};

}  // namespace ferry::checker::history
