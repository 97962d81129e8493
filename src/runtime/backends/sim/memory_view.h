// The memory that one device can reach. Kernels read an AccessTable, which works like a TLB over
// the AddressSpace: a miss comes here, and is entered into the table or refused.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <optional>
#include <unordered_map>
#include <vector>

#include "abi/simulator.h"
#include "runtime/backends/sim/address_space.h"
#include "runtime/backends/sim/fault.h"
#include "runtime/backends/sim/pages.h"

namespace ferry::backends::sim {

class MemoryView {
 public:
  MemoryView(bool reaches_host, bool migrates);
  ~MemoryView();

  const abi::sim::AccessTable& table();
  // For a launch that wants to see every access.
  static const abi::sim::AccessTable& emptyTable();

  // Why the device cannot touch these bytes, or nothing if it can. A host address that is not
  // mapped at all raises SIGSEGV, with no lock held.
  std::optional<Fault::Kind> admit(uintptr_t address, uint64_t bytes);
  bool isOwnCode(uintptr_t address) const;
  bool hostCanWrite(uintptr_t address) const;

  // The host may touch the pages that kernels have used from now on.
  void finishLaunch();
  uint64_t migratedPages() const { return migrated_pages_; }

  // For the AddressSpace, under its lock.
  void forget(uintptr_t begin, uintptr_t end);

 private:
  uint8_t* entry(uintptr_t address) const;
  void allow(uintptr_t begin, uintptr_t end);
  std::optional<Fault::Kind> admitGranule(uintptr_t address);
  void admitHostPage(uintptr_t address);

  const bool reaches_host_;
  const bool migrates_;
  std::once_flag table_made_;
  std::atomic<uint64_t> migrated_pages_ = 0;

  // The AddressSpace's lock guards the rest.
  abi::sim::AccessTable* table_ = nullptr;
  std::deque<Pages> table_memory_;
  std::vector<uintptr_t> host_pages_in_use_;
  // The host pages that are on the device, each with a hash of what the last kernel left in it.
  std::unordered_map<uintptr_t, size_t> resident_pages_;
};

}  // namespace ferry::backends::sim
