// Runs the threads of one team in turns, on the calling host thread.
//
// A round visits each warp once, and runs it as far as it can go: its lanes one after another,
// through any warp operations, until all wait at a barrier, give way or end. Warps thus drift as
// far apart as barriers let them, which is what makes a missing barrier show.
//
// A thread takes a stack only when it starts, and a thread that ends hands its stack straight to
// the next. A kernel in which no thread waits is therefore a plain loop of calls.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "runtime/backends/sim/barriers.h"
#include "runtime/backends/sim/gpu.h"
#include "runtime/backends/sim/random.h"
#include "runtime/backends/sim/team_memory.h"

namespace ferry::backends::sim {

class Team : public abi::sim::Team {
 public:
  enum class Outcome { Progressed, Waited, Finished, Faulted };

  // It can then serve any grid that it fits, but none after a fault.
  explicit Team(const Grid& grid);
  bool fits(const Grid& grid) const;

  void prepare(const Grid& grid);
  // With a seed, warps and lanes take their turns in a random order.
  void start(uint32_t team_index, std::optional<uint64_t> seed);
  Outcome runRound();

  const Fault& fault() const { return fault_; }
  // For a team whose last round only waited.
  Fault endlessWait() const;
  bool mayWaitForHost() const;

  // The team that the calling host thread is running, if any.
  static Team* current();

  // The rest is for the running thread: see abi::sim::Hooks.
  using Site = abi::sim::Site;
  void checkAccess(const Site* site, const void* address, uint64_t bytes, uint32_t alignment,
                   abi::sim::Access kind);
  uint32_t barrier(const Site* site, uint32_t id, uint32_t count, uint32_t vote);
  void arrive(const Site* site, uint32_t id, uint32_t count);
  uint64_t exchange(const Site* site, abi::sim::WarpOp op, uint64_t value, uint32_t operand,
                    uint32_t mask);
  uint64_t converge(const Site* site, abi::sim::WarpOp op, uint64_t value, uint32_t operand,
                    uint32_t order);
  // The thread's registers and locals are on its stack, from `state` up.
  void preempt(const Site* site, bool only_waits, const char* state);
  [[noreturn]] void exitThread();
  [[noreturn]] void stop(const Fault& fault);
  [[noreturn]] void stopOnBadAddress(const void* address);

 private:
  // What a thread looked like the last few times that it gave way.
  struct History {
    std::array<size_t, 8> states;
    uint32_t count;
    const void* polled;
  };

  static void runThreads(void* team);
  bool chooseNeighbour(Lanes among);
  bool chooseThread();
  bool chooseWarp();
  void dispatch(Fiber* from);
  uint64_t suspend(const Site* site);
  [[noreturn]] void leaveStack(bool chosen);
  std::optional<Fault::Kind> refusal(uintptr_t address, uint64_t bytes, abi::sim::Access kind);
  Outcome endRound();
  Fault deadlock() const;
  std::span<Warp> warps() { return {warps_.data(), warp_count_}; }
  std::span<const Warp> warps() const { return {warps_.data(), warp_count_}; }

  const Grid* grid_ = nullptr;
  unsigned lanes_ = 0;
  uint32_t warp_count_ = 0;

  // Whose turn it is.
  Warp* warp_ = nullptr;
  Thread* running_ = nullptr;
  Lanes lane_ = 0;
  uint32_t visited_ = 0;  // of `order_`, in this round
  bool shuffled_ = false;
  uint32_t preemption_odds_ = 0;  // one access in so many gives way; 0 for none
  Random random_;
  Fiber host_ = nullptr;

  bool faulted_ = false;
  Fault fault_{};
  Fault attempt_{};  // the access being checked, in case it raises a signal
  size_t shared_hash_ = 0;

  TeamMemory memory_;
  std::vector<Thread> threads_;
  std::vector<History> histories_;
  std::array<Warp, Barriers::kMaxWarps> warps_;
  std::array<uint8_t, Barriers::kMaxWarps> order_{};
  Barriers barriers_;
};

}  // namespace ferry::backends::sim
