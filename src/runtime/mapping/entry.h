// One mapping.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ferry::mapping {

using Address = uintptr_t;

inline void* pointer(Address address) { return reinterpret_cast<void*>(address); }

enum class Origin : uint8_t {
  Allocated,   // by a map; freed when its counts reach zero
  InPlace,     // by a map that made no copy
  Declared,    // a `declare target` variable
  Associated,  // by omp_target_associate_ptr
};

struct Entry {
  Address begin = 0;
  Address end = 0;
  Address base = 0;  // the value of the pointer that the section was taken from
  Address device = 0;
  const char* name = nullptr;
  uint64_t counted_by = 0;  // the last directive to change a count
  uint32_t count = 0;
  uint32_t hold_count = 0;
  Origin origin = Origin::Allocated;
  bool fresh = false;  // `counted_by` also created it
  bool has_attachments = false;

  size_t bytes() const { return end - begin; }
  bool contains(Address host) const { return host - begin < end - begin; }
  bool contains(Address host, size_t length) const { return host >= begin && host + length <= end; }
  bool permanent() const { return origin >= Origin::Declared; }
  bool inPlace() const { return device == begin; }
  bool unreferenced() const { return !permanent() && count == 0 && hold_count == 0; }
  Address translate(Address host) const { return device + (host - begin); }
};

}  // namespace ferry::mapping
