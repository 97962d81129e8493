// The bytes that a task has touched, to be held against those of a task that it is not ordered
// with.
#pragma once

#include <array>
#include <atomic>
#include <map>
#include <mutex>
#include <optional>

#include "runtime/checker/types.h"

namespace ferry::checker {

// What touched them. A device's copy of a variable goes by the variable's host address, which is
// the same however often it is mapped.
enum class Use : uint8_t { Read, Write, Sent, Fetched };

inline constexpr int kHostSpace = -1;

class Footprint {
 public:
  struct Layer {
    int space;  // kHostSpace or a device
    Use use;
    auto operator<=>(const Layer&) const = default;
  };

  struct Meeting {
    Address address;
    const Site* ours;
    const Site* theirs;
  };

  // Thread-safe.
  void add(Layer layer, Range range, const Site* site);

  // The first byte that is in our layer and in theirs, and also in our layer `mask` if one is
  // given.
  std::optional<Meeting> meet(Layer ours, const Footprint& other, Layer theirs,
                              std::optional<Layer> mask = {}) const;

  // Two tasks that both use atomics may order their other accesses that way.
  void noteAtomics() { uses_atomics_.store(true, std::memory_order_relaxed); }
  bool usesAtomics() const { return uses_atomics_; }

 private:
  static constexpr size_t kPageBytes = 4096, kLineBytes = 64;

  struct Page {
    std::array<std::atomic<uint64_t>, kPageBytes / kLineBytes> bits{};
    std::array<std::atomic<const Site*>, kPageBytes / kLineBytes> sites{};
  };
  using Key = std::pair<Layer, Address>;

  Page& pageAt(const Key& key);
  const Page* findPage(const Key& key) const;

  static inline constinit std::atomic<uint64_t> last_id = 0;
  const uint64_t id_ = ++last_id;
  std::atomic<bool> uses_atomics_ = false;
  ForkSafe<> mutex_;
  std::map<Key, Page> pages_;
};

}  // namespace ferry::checker
