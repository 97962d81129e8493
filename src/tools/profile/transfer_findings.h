// Finds needless copies and allocations, by following each host range through a process's log.
//
// A copy is needless when the other side had the same bytes already, which their hashes tell: a
// duplicate if they crossed this way before, and a round trip if they last came from there.
// A copy or an allocation is unused when no kernel that could reach it ran during its life.
#pragma once

#include <absl/container/btree_map.h>
#include <absl/container/flat_hash_map.h>

#include <optional>

#include "runtime/profile/log_reader.h"
#include "tools/profile/findings.h"

namespace ferry::tools {

class TransferFindings : public profile::Consumer {
 public:
  explicit TransferFindings(Findings& findings) : findings_(findings) {}

  void consume(const profile::Process& process, const profile::Record& record) override;
  void processEnds(const profile::Process& process) override;

 private:
  enum class Waste {
    SentAgain,
    FetchedAgain,
    ReturnedUnchanged,
    ResentUnchanged,
    AllocatedAgain,
    UnusedAllocation,
    UnusedTransfer,
  };

  struct Cost {
    uint64_t count = 0;
    uint64_t bytes = 0;
    uint64_t time = 0;
  };

  // A copy or an allocation, and how many kernels had run on its device by then.
  struct Operation {
    uint32_t site = 0;
    uint64_t bytes = 0;
    uint64_t time = 0;
    uint64_t launches = 0;
  };

  struct Allocation {
    Operation made;
    uint64_t last_use = 0;
    bool repeated = false;
  };

  struct History {
    profile::Hash content;           // of the last copy
    bool crossed_to_device = false;  // with that content
    bool crossed_from_device = false;
    std::optional<uint32_t> allocated_by;
  };

  struct DeviceState {
    uint64_t launches = 0;
    uint64_t last_use_of_all = 0;
    bool addresses_escaped = false;
    absl::btree_map<uint64_t, Allocation> allocations;  // by host address
    absl::btree_map<uint64_t, Operation> sent;          // copies that may not have been read yet
    absl::flat_hash_map<std::pair<uint64_t, uint64_t>, History> ranges;
  };

  struct SiteState {
    bool sends = false;
    bool fetches = false;
    absl::btree_map<Waste, Cost> waste;
  };

  void on(const profile::Allocate& allocate);
  void on(const profile::Free& free);
  void on(const profile::Copy& copy);
  void on(const profile::Launch& launch);
  void on(const profile::Escape& escape);
  void on(const auto& /*other*/) {}

  bool isRedundant(DeviceState& device, const profile::Copy& copy);
  void retireCopies(DeviceState& device, uint64_t host, uint64_t bytes);
  void retire(DeviceState& device, uint64_t host, const Allocation& allocation);
  void charge(Waste waste, uint32_t site, uint64_t bytes, uint64_t time);
  void publish(const profile::Site& site, Waste waste, const Cost& cost, std::string_view map_type);
  std::string_view mapTypeOf(const profile::Site& site) const;

  static History& historyOf(DeviceState& device, uint64_t host, uint64_t bytes);
  static Allocation* allocationAt(DeviceState& device, uint64_t host);

  Findings& findings_;
  const profile::Process* process_ = nullptr;
  std::map<uint32_t, DeviceState> devices_;
  std::map<uint32_t, SiteState> sites_;
};

}  // namespace ferry::tools
