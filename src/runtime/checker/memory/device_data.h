// The checker's own record of what is on the devices, kept from the runtime's events.
#pragma once

#include <array>
#include <deque>
#include <memory>
#include <mutex>
#include <string>

#include "runtime/checker/memory/range_map.h"
#include "runtime/checker/memory/shadow.h"

namespace ferry::checker {

// The list item that put something on a device.
struct Origin {
  int device = 0;
  SourceLocation where;    // unknown for a routine or a `declare target` variable
  std::string name;        // "x"
  std::string expression;  // "x[0:n]"
  uint64_t type = 0;       // its map-type bits
  events::DirectiveKind directive = events::DirectiveKind::Routine;
  bool declared = false;
  Address element_zero = 0;  // on the host
  size_t bytes = 0;
};

// A write that left the other side's copy behind.
struct Writer {
  const Site* site = nullptr;  // null for a copy, or a call, that wrote
  bool on_host = false;
  std::shared_ptr<const Origin> origin;  // of the mapping in whose time it happened
};

class Mapping {
 public:
  Mapping(Range host_range, Address device_begin, std::shared_ptr<const Origin> made_by)
      : host(host_range), device(device_begin), origin(std::move(made_by)) {}

  Range onDevice(Range on_host) const {
    return {on_host.begin - host.begin + device, on_host.bytes};
  }
  Range onHost(Range on_device) const {
    return {on_device.begin - device + host.begin, on_device.bytes};
  }

  // The shadow state for bytes that this write makes stale.
  uint8_t staleBy(const Site* site, bool on_host);
  Writer writer(uint8_t stale_state) const;
  // The host's bytes may still be stale from an earlier mapping, and name its writers.
  void inherit(const Mapping& earlier);

  // Code that is not instrumented can write stale bytes unseen. To tell when it has, the host's
  // bytes are remembered whenever some of them have become invalid.
  void rememberHostBytes();
  bool hostChanged(Range range) const;

  const Range host;
  const Address device;
  const std::shared_ptr<const Origin> origin;
  bool is_descriptor = false;  // of a Fortran array: the host keeps its own, whatever a kernel does
  std::atomic<bool> live = true;
  std::atomic<bool> spoiled_host = false;            // some host byte has been made invalid
  std::atomic<bool> unremembered = false;            // since rememberHostBytes
  std::atomic<Address> forgiven_from = UINTPTR_MAX;  // no host byte from here on is invalid

 private:
  mutable ForkSafe<> mutex_;
  std::array<Writer, shadow::kWriters> writers_;
  // The same sites, for a search that takes no lock.
  std::array<std::atomic<const Site*>, shadow::kWriters> own_sites_{};
  unsigned writer_count_ = 0;
  std::vector<char> host_bytes_;
};

struct Block {
  Range range;
  size_t guard = 0;  // unused bytes after it
  std::shared_ptr<const Origin> origin;
  Address host = 0;  // of its variable, if it has one
  std::atomic<bool> freed = false;
  SourceLocation freed_at;
};

struct DeviceData {
  RangeMap<Block> blocks;       // with their guards; the last ones freed too
  RangeMap<Mapping> by_device;  // live
  // Live on any device, one map for each.
  std::array<RangeMap<Mapping>, 64> by_host;
  std::atomic<int> device_count = 0;
  // Host memory that a `self` map lets kernels use, whatever the memory mode; and what
  // omp_target_is_accessible has vouched for, while that lives.
  RangeMap<Origin> in_place;
  std::atomic<bool> has_vouched = false;
  // For invalid host bytes: the mapping that made them so, live or not.
  RangeMap<Mapping> culprits;
};

inline DeviceData& deviceData() { return lasting<DeviceData>(); }

}  // namespace ferry::checker
