// OpenMP's rules for `map` and `update`: clauses and the table in, a plan out. No device is called.
#pragma once

#include <span>

#include "runtime/mapping/plan.h"

namespace ferry::mapping {

enum class MemoryMode { Copy, ZeroCopy, UnifiedShared, SelfMaps };

// In these two modes host addresses need no map to be valid on the device.
inline bool isUnified(MemoryMode mode) { return mode >= MemoryMode::UnifiedShared; }

inline constexpr size_t kBlockAlignment = 256;

// Where new mappings get their device addresses.
class Storage {
 public:
  virtual ~Storage() = default;
  // Aligned to kBlockAlignment; 0 when there is no room.
  virtual Address allocate(size_t bytes) = 0;
};

// The block that an Allocated entry was given, which may start before the entry does.
inline Address blockAddress(const Entry& entry) { return entry.device & ~(kBlockAlignment - 1); }
inline size_t blockBytes(const Entry& entry) {
  return entry.bytes() + entry.device % kBlockAlignment;
}

// A region does not hold what it only looks up; a data directive counts zero-length sections too.
enum class Construct { Region, Data };

// Each call updates the table and overwrites the plan, or throws a Refusal.
class Planner {
 public:
  Planner(Table& table, Storage& storage, MemoryMode mode, bool reaches_host)
      : table_(table), storage_(storage), mode_(mode), reaches_host_(reaches_host) {}

  void enter(std::span<Clause> clauses, Construct construct, Plan& plan);
  void exit(std::span<const Clause> clauses, Construct construct, Plan& plan);
  // Straight after a region's entry: the copies that its exit will make if no other directive
  // changes a count in between. The table stays as it is.
  void foreseeExit(std::span<const Clause> clauses, Plan& plan);
  void update(std::span<const Clause> clauses, Plan& plan);

 private:
  Entry* findOrCreate(std::span<Clause> clauses, size_t index, Plan& plan);
  Entry* create(std::span<Clause> clauses, size_t index, Plan& plan);
  Entry* findExisting(const Clause& clause, Plan& plan);
  void acquire(Entry& entry, const Clause& clause, Plan& plan);
  void release(Entry& entry, const Clause& clause, Plan& plan);
  void resolve(Clause& clause, Construct construct, Plan& plan);
  void attach(const Clause& clause, const Entry* pointee, Plan& plan);
  void attachDescriptor(const Clause& clause, Plan& plan);
  void copy(const Entry& entry, const Clause& clause, std::vector<Copy>& copies, Plan& plan);
  bool isFresh(const Entry& entry) const { return entry.counted_by == directive_ && entry.fresh; }
  void requirePresence(const Clause& clause) const;

  Table& table_;
  Storage& storage_;
  MemoryMode mode_;
  bool reaches_host_;
  uint64_t directive_ = 0;
};

}  // namespace ferry::mapping
