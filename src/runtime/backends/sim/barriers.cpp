// Hardware counts warps, and stops counting those that have exited. A barrier that some threads
// skip therefore seldom hangs a GPU: it pairs up with whichever barrier they reach next, and gives
// wrong answers. The simulator calls that a deadlock.
#include "runtime/backends/sim/barriers.h"

#include <map>

namespace ferry::backends::sim {
namespace {

bool hasArrived(const Warp& warp, Lanes arrived) { return (warp.live & ~arrived) == 0; }

// Null if they wait in several places.
const abi::sim::Site* placeOf(const Warp& warp, Lanes waiting) {
  const abi::sim::Site* first = warp.threads[std::countr_zero(waiting)].site;
  bool same = true;
  forEachLane(waiting, [&](int lane) { same &= warp.threads[lane].site == first; });
  return same ? first : nullptr;
}

}  // namespace

void Barriers::reset(uint32_t threads, const abi::Arch& arch, bool spare_threads) {
  forEachLane(in_use_, [&](int id) { barriers_[id] = {}; });
  in_use_ = 0;
  lanes_ = arch.lanes();
  lock_step_ = arch.isa == abi::Isa::Amdgcn;
  spare_threads_ = spare_threads;
  first_mismatch_.reset();
  expected_threads_ = spare_threads ? std::nullopt : std::optional(threads);
}

bool Barriers::isComplete(const Barrier& barrier, std::span<const Warp> warps) const {
  uint32_t arrived = 0;
  bool all = true;
  for (size_t i = 0; i < warps.size(); i++) {
    bool here = hasArrived(warps[i], barrier.arrived[i]);
    all &= here;
    if (here && barrier.arrived[i] != 0) arrived += lanes_;
  }
  return barrier.count == 0 ? all : arrived >= barrier.count;
}

std::optional<Fault> Barriers::misuse(const Barrier& barrier, std::span<const Warp> warps) {
  if (barrier.count != 0) return std::nullopt;
  uint32_t threads = 0;
  const abi::sim::Site* previous = nullptr;
  for (size_t i = 0; i < warps.size(); i++) {
    if (barrier.waiting[i] == 0) continue;
    threads += std::popcount(barrier.waiting[i]);
    const abi::sim::Site* place = placeOf(warps[i], barrier.waiting[i]);
    // An AMD wave has one program counter, so it would execute the two barriers in turn.
    if (!place && lock_step_) return faultAt(Fault::Kind::DivergentBarrier, barrier, warps);
    bool mismatch = !place || (previous && previous != place);
    if (mismatch && !spare_threads_ && !first_mismatch_)
      first_mismatch_ = faultAt(Fault::Kind::BarrierDeadlock, barrier, warps);
    previous = place;
  }
  if (threads < expected_threads_.value_or(0))
    return first_mismatch_.value_or(faultAt(Fault::Kind::BarrierAfterExit, barrier, warps));
  expected_threads_ = threads;
  return std::nullopt;
}

std::optional<Fault> Barriers::release(std::span<Warp> warps) {
  for (uint32_t left = in_use_; left != 0; left &= left - 1) {
    int id = std::countr_zero(left);
    Barrier& barrier = barriers_[id];
    if (!isComplete(barrier, warps)) continue;
    if (std::optional<Fault> fault = misuse(barrier, warps)) return fault;
    for (size_t i = 0; i < warps.size(); i++) {
      warps[i].deferred |= barrier.waiting[i];
      forEachLane(barrier.waiting[i],
                  [&](int lane) { warps[i].threads[lane].result = barrier.votes; });
    }
    barrier = {};
    in_use_ &= ~(1U << id);
  }
  return std::nullopt;
}

std::optional<Fault> Barriers::deadlock(std::span<const Warp> warps) const {
  for (const Barrier& barrier : barriers_)
    if (barrier.waiting != Barrier().waiting)
      return faultAt(Fault::Kind::BarrierDeadlock, barrier, warps);
  return std::nullopt;
}

// Where the waiting threads disagree, the fewest are most likely at the misplaced barrier.
Fault Barriers::faultAt(Fault::Kind kind, const Barrier& barrier,
                        std::span<const Warp> warps) const {
  std::map<const abi::sim::Site*, Fault> places;
  for (size_t i = 0; i < warps.size(); i++) {
    forEachLane(barrier.waiting[i], [&](int lane) {
      const abi::sim::Site* site = warps[i].threads[lane].site;
      auto thread = static_cast<uint32_t>(i * lanes_ + lane);
      places.try_emplace(site, Fault{.kind = kind, .site = site, .thread = thread})
          .first->second.count++;
    });
  }
  Fault fewest = places.begin()->second;
  for (const auto& [site, fault] : places)
    if (fault.count < fewest.count) fewest = fault;
  return fewest;
}

}  // namespace ferry::backends::sim
