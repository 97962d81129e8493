// What goes into the planner and what comes out of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "abi/offload.h"
#include "runtime/mapping/table.h"

namespace ferry::mapping {

// Marks an item whose mapper's components stand in for it: only its address is looked up.
inline constexpr uint64_t kReplacedByMapper = 0x2000000;
// With kAttach: a Fortran descriptor, which goes to the device whole whenever the host's has
// changed.
inline constexpr uint64_t kDescriptor = 0x4000000;
// Such a descriptor is copied with the rest of its mapping, if that is new.
inline constexpr uint64_t kWithHolder = 0x8000000;
// It is a pointer that no clause names, and is left alone unless its target is present.
inline constexpr uint64_t kIfPresent = 0x10000000;
// The elements that the clause's `array` describes have components that go with them.
inline constexpr uint64_t kHasComponents = 0x20000000;
// It was added for such a component.
inline constexpr uint64_t kComponent = 0x40000000;
// It changes the count of no mapping that exists.
inline constexpr uint64_t kUncounted = 0x80000000;
// It spans other clauses, which have to stay aligned.
inline constexpr uint64_t kSpansOthers = 0x100000000;
inline constexpr uint64_t kOwnBits = 0x1fe000000;  // all of those

struct FortranArray;

// A list item, with mappers and strides already expanded.
struct Clause {
  Address base = 0;
  Address begin = 0;
  size_t bytes = 0;
  uint64_t type = 0;
  const char* name = nullptr;
  // Set on entry: what the item's base is on the device. For an item whose base is the address of
  // a pointer, what that pointer's value is there.
  Address translated = 0;
  // For the data of a Fortran array. If that has gaps, `begin` and `bytes` span these elements.
  const FortranArray* array = nullptr;
  size_t first_element = 0;
  size_t elements = 0;

  bool has(uint64_t bits) const { return (type & bits) != 0; }
  // Whether it names storage to map, rather than a value, a private copy or an attachment.
  bool mapsStorage() const {
    using namespace abi::map;
    return !has(kLiteral | kPrivate | kAttach | kReplacedByMapper);
  }
  // Whether it has to do with that range of host memory.
  bool touches(Address first, Address end) const {
    if (has(abi::map::kLiteral)) return false;
    // An attachment writes to the mapping that holds the pointer.
    bool attaches = has(abi::map::kAttach | abi::map::kPointerAndObject);
    if (attaches && base >= first && base < end) return true;
    return begin < end && first < begin + (bytes != 0 ? bytes : 1);
  }
  // The data of a Fortran firstprivate variable, whose private descriptor is at `base`.
  bool isPrivateData() const { return has(abi::map::kPrivate) && has(abi::map::kPointerAndObject); }
  // Makes it a plain value, which keeps its place among the parameters and members.
  void makeLiteral() {
    type = abi::map::kLiteral | (type & (abi::map::kKernelParameter | abi::map::kMemberOf));
  }
  // A lambda's reference to a variable: `base` is the reference, and `begin` the variable.
  bool isLambdaCapture() const {
    return has(abi::map::kLiteral) && has(abi::map::kPointerAndObject);
  }
};

struct Copy {
  Address host = 0;
  Address device = 0;
  size_t bytes = 0;
  const char* name = nullptr;
  // The mapping that it lies in.
  Address entry_device = 0;
  size_t entry_bytes = 0;
  bool pooled = false;  // its memory came from the planner's Storage

  bool operator==(const Copy&) const = default;
};

// The device's copy of the pointer at `where.host` becomes `value`.
struct PointerWrite {
  Copy where;
  Address value = 0;
};

enum class ChangeKind { Created, Found, Counted, Released, Removed, Absent };

struct Change {
  Entry entry;  // afterwards
  ChangeKind kind = ChangeKind::Found;
};

// What one directive asks of a device, in the order of these members. A plan is meant to be used
// again and again, so that planning allocates nothing.
struct Plan {
  std::vector<Entry> created;
  std::vector<Copy> to_device;
  std::vector<PointerWrite> pointers;
  std::vector<Copy> to_host;
  std::vector<Entry> removed;  // gone from the table; the caller frees their memory
  size_t copied_bytes = 0;
  // Some item named storage, so a region has an exit to plan.
  bool holds_storage = false;
  // It is an exit, so no count keeps the mappings that it copies from.
  bool gave_up_references = false;

  bool record_changes = false;
  std::vector<Change> changes;

  std::vector<Entry*> entry_of_clause;  // the planner's own

  bool idle() const { return copied_bytes == 0 && created.empty() && removed.empty(); }
  void clear() {
    created.clear();
    to_device.clear();
    pointers.clear();
    to_host.clear();
    removed.clear();
    changes.clear();
    copied_bytes = 0;
    holds_storage = false;
    gave_up_references = false;
  }
};

// Thrown by the planner when a clause cannot be honoured.
struct Refusal {
  enum class Reason { NotPresent, Overlaps, OutOfMemory, SelfMapHasCopy, SelfMapUnreachable };

  Reason reason = Reason::NotPresent;
  Clause clause;
  Entry other{};  // for Overlaps and SelfMapHasCopy
};

}  // namespace ferry::mapping
