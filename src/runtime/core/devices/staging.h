// Copies for a device whose queue runs behind the host.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/hal/hal.h"
#include "runtime/mapping/plan.h"

namespace ferry::runtime {

// Each copy costs a driver call, and one with pageable memory waits for the queue as well. So small
// copies pass through a pinned buffer, where neighbours on the device become one transfer, and so
// do the evenly spaced parts of a strided section.
class Staging {
 public:
  Staging(hal::Device& device, hal::Queue& queue) : device_(device), queue_(queue) {}
  ~Staging();
  Staging(const Staging&) = delete;
  Staging& operator=(const Staging&) = delete;

  // Whether the copy may share a transfer with others. Within a plan, those that do are sent after
  // the rest and fetched before them.
  static bool batches(const mapping::Copy& copy) { return copy.bytes <= kLargestStagedCopy; }
  // How many of the first copies are equal, evenly spaced parts of one item, for one transfer.
  static size_t countRows(std::span<const mapping::Copy> copies);

  // Adds the plan's copies to the queue. What comes back reaches the host in finish().
  void enqueue(const mapping::Plan& plan);
  // The source may change as soon as this returns.
  void send(mapping::Address device, const void* from, size_t bytes);
  // Pinned memory, until the next finish(), which this may have to call.
  std::byte* reserve(size_t bytes);
  // Moves a variable to such memory until then.
  void lend(void* host, std::byte* staged, size_t bytes);
  // Waits for the queue, and then does deliver().
  void finish();
  // Hands over what has come back. The queue must be idle.
  void deliver();

 private:
  static constexpr size_t kLargestStagedCopy = 64 << 10;

  struct Piece {
    mapping::Copy copy;
    size_t order = 0;  // where two overlap, the later one wins
  };
  struct Delivery {
    void* host = nullptr;
    const std::byte* staged = nullptr;
    size_t bytes = 0;
  };

  void sendRows(std::span<const mapping::Copy> rows);
  void sendPieces();
  void fetchPieces();
  void sendRun(std::span<Piece> run, size_t bytes);
  void fetchRun(std::span<const Piece> run, size_t bytes);

  hal::Device& device_;
  hal::Queue& queue_;
  std::byte* buffer_ = nullptr;
  size_t used_ = 0;
  std::vector<Piece> pieces_;
  std::vector<Delivery> deliveries_;
};

}  // namespace ferry::runtime
