#include "runtime/backends/sim/team.h"

#include <algorithm>
#include <cstring>
#include <string_view>
#include <utility>

#include "runtime/backends/sim/amd_arguments.h"

namespace ferry::backends::sim {
namespace {

using abi::sim::Access;

// Turns of a loop before a thread gives way.
constexpr int64_t kBudget = 1024;
// Every floating-point type reads it as a NaN.
constexpr int kPoisonByte = 0xff;
// Threads that seldom give way get far ahead of others; those that often do interleave finely.
constexpr uint32_t kPreemptionOdds[] = {0, 0, 256, 32, 4};

thread_local Team* running_team = nullptr;

size_t hashOf(const char* bytes, size_t size) {
  return std::hash<std::string_view>()({bytes, size});
}

bool isWithin(uintptr_t address, uint64_t bytes, const void* start, uint64_t size) {
  uint64_t offset = address - reinterpret_cast<uintptr_t>(start);
  return offset <= size && bytes <= size - offset;
}

}  // namespace

Team::Team(const Grid& grid)
    : abi::sim::Team(),
      memory_(grid.shape.threads, grid.gpu.model.stack_bytes),
      threads_(grid.shape.threads + 1),  // dispatch() looks one ahead
      histories_(grid.shape.threads) {}

bool Team::fits(const Grid& grid) const {
  return memory_.fits(grid.shape.threads, grid.gpu.model.stack_bytes);
}

Team* Team::current() { return running_team; }

void Team::prepare(const Grid& grid) {
  grid_ = &grid;
  threads = grid.shape.threads;
  teams = grid.shape.teams;
  arguments = grid.arguments.data();
  access = &grid.gpu.memory.table();
  if (grid.gpu.settings.seed) access = &MemoryView::emptyTable();
  shared = memory_.shared();
  dynamic_shared = shared + roundUp(grid.code.shared_extent, 16);
  shared_bytes = dynamic_shared - shared + grid.shape.dynamic_shared_bytes;
  stack_bytes = memory_.stackBytes();
  lanes_ = grid.gpu.info.arch.lanes();
  warp_count_ = roundUp(threads, lanes_) / lanes_;
  if (grid.gpu.model.isa == abi::Isa::Amdgcn) writeAmdArguments(*this, grid);
}

void Team::start(uint32_t team_index, std::optional<uint64_t> seed) {
  index = team_index;
  polled = nullptr;
  std::memset(shared, kPoisonByte, shared_bytes);
  for (uint32_t i = 0; i < warp_count_; i++) {
    Lanes all = ~Lanes{0} >> (64 - std::min(lanes_, threads - i * lanes_));
    warps_[i] = {.threads = &threads_[i * lanes_], .live = all, .unstarted = all, .deferred = all};
    order_[i] = i;
  }
  barriers_.reset(threads, grid_->gpu.info.arch, grid_->kernel.mode == abi::KernelMode::Generic);
  shuffled_ = seed.has_value();
  random_ = Random(seed.value_or(0));
  preemption_odds_ = shuffled_ ? kPreemptionOdds[random_.below(std::size(kPreemptionOdds))] : 0;
}

// Taking turns

Team::Outcome Team::runRound() {
  if (shuffled_)
    for (uint32_t i = 1; i < warp_count_; i++) std::swap(order_[i], order_[random_.below(i + 1)]);
  progressed = false;
  visited_ = 0;
  warp_ = nullptr;
  if (chooseThread()) {
    running_team = this;
    dispatch(&host_);
    running_team = nullptr;
  }
  return faulted_ ? Outcome::Faulted : endRound();
}

// The usual choice, which costs a predictable branch and no search.
[[gnu::always_inline]] inline bool Team::chooseNeighbour(Lanes among) {
  Lanes next = lane_ << 1;
  if ((warp_->ready & among & next) == 0 || shuffled_) return false;
  warp_->ready ^= next;
  lane_ = next, running_++, thread++;
  return true;
}

// False when the round is over.
bool Team::chooseThread() {
  if ((!warp_ || warp_->ready == 0) && !chooseWarp()) return false;
  unsigned from = shuffled_ ? random_.below(lanes_) : 0;
  unsigned lane = (std::countr_zero(std::rotr(warp_->ready, static_cast<int>(from))) + from) % 64;
  lane_ = Lanes{1} << lane;
  warp_->ready ^= lane_;
  running_ = warp_->threads + lane;
  thread = running_ - threads_.data();
  return true;
}

bool Team::chooseWarp() {
  if (warp_) warp_->completeOperations(grid_->gpu.model.isa == abi::Isa::Amdgcn);
  while (!warp_ || warp_->ready == 0) {
    if (visited_ == warp_count_) return false;
    uint32_t next = order_[visited_++];
    if (shuffled_ && random_.below(2) == 0) continue;  // so that it falls behind
    warp_ = &warps_[next];
    warp_->ready = std::exchange(warp_->deferred, 0);
  }
  progressed |= (warp_->ready & ~warp_->spinning) != 0;
  return true;
}

// Runs the chosen thread.
[[gnu::always_inline]] inline void Team::dispatch(Fiber* from) {
  if ((warp_->unstarted & lane_) != 0) {
    stack_limit = memory_.takeStack();
    return startFiber(from, stack_limit + stack_bytes, runThreads, this);
  }
  stack_limit = running_->stack_limit;
  // Each stack is on a page of its own, and waiting for it would be most of a switch's cost.
  const auto* upcoming = static_cast<const char*>(running_[1].fiber);
  for (int line = 0; line < 3; line++) __builtin_prefetch(upcoming + 64 * line);
  switchFiber(from, running_->fiber);
}

// The caller has recorded what the thread waits for.
[[gnu::always_inline]] inline uint64_t Team::suspend(const Site* site) {
  Thread& self = *running_;
  self.site = site;
  self.stack_limit = stack_limit;
  if (!chooseNeighbour(~Lanes{0}) && !chooseThread())
    switchFiber(&self.fiber, host_);
  else if (running_ != &self)
    dispatch(&self.fiber);
  return self.result;
}

void Team::runThreads(void* opaque) {
  Team& team = *static_cast<Team*>(opaque);
  auto* run = team.grid_->code.run;
  for (;;) {
    team.warp_->unstarted ^= team.lane_;
    team.budget = kBudget;
    team.call_depth = 0;
    run(&team);
    team.warp_->live ^= team.lane_;
    if (team.chooseNeighbour(team.warp_->unstarted)) continue;
    bool chosen = team.chooseThread();
    if (!chosen || (team.warp_->unstarted & team.lane_) == 0) team.leaveStack(chosen);
  }
}

void Team::exitThread() {
  warp_->live ^= lane_;
  leaveStack(chooseThread());
}

void Team::leaveStack(bool chosen) {
  memory_.returnStack(stack_limit);
  Fiber ended = nullptr;
  chosen ? dispatch(&ended) : switchFiber(&ended, host_);
  __builtin_unreachable();
}

Team::Outcome Team::endRound() {
  std::optional<Fault> fault = barriers_.release(warps());
  if (!fault && std::ranges::none_of(warps(), &Warp::live)) return Outcome::Finished;
  if (!fault && std::ranges::none_of(warps(), &Warp::deferred)) fault = deadlock();
  if (fault) {
    fault_ = *fault;
    fault_.team = index;
    return Outcome::Faulted;
  }
  if (progressed) return Outcome::Progressed;
  // A loop may keep its counter in shared memory.
  size_t before = std::exchange(shared_hash_, hashOf(shared, shared_bytes));
  return before == shared_hash_ ? Outcome::Waited : Outcome::Progressed;
}

// Waiting

void Team::arrive(const Site* site, uint32_t id, uint32_t count) {
  if (id >= Barriers::kCount) stop({Fault::Kind::NoSuchBarrier, site});
  barriers_.arrive(id, count, warp_ - warps_.data(), lane_);
}

uint32_t Team::barrier(const Site* site, uint32_t id, uint32_t count, uint32_t vote) {
  arrive(site, id, count);
  barriers_.wait(id, vote, warp_ - warps_.data(), lane_);
  warp_->spinning &= ~lane_;
  return suspend(site);
}

uint64_t Team::exchange(const Site* site, abi::sim::WarpOp op, uint64_t value, uint32_t operand,
                        uint32_t mask) {
  Thread& self = *running_;
  self.op = op, self.value = value, self.operand = operand, self.key = mask;
  warp_->exchanging |= lane_;
  return suspend(site);
}

uint64_t Team::converge(const Site* site, abi::sim::WarpOp op, uint64_t value, uint32_t operand,
                        uint32_t order) {
  Thread& self = *running_;
  // An image that does not count its calls is judged by the room on its stack.
  uint64_t room =
      call_depth != 0 ? ~call_depth : static_cast<char*>(__builtin_frame_address(0)) - stack_limit;
  self.op = op, self.value = value, self.operand = operand, self.key = room << 32 | order;
  warp_->converging |= lane_;
  return suspend(site);
}

// A thread that is in a state that it was in before can only be waiting for memory to change.
void Team::preempt(const Site* site, bool only_waits, const char* state) {
  size_t state_bytes = only_waits ? 0 : stack_limit + stack_bytes - state;
  size_t hash = hashOf(state, state_bytes) ^ reinterpret_cast<uintptr_t>(site) ^ index;
  History& history = histories_[thread];
  history.polled = polled;
  if (std::ranges::find(history.states, hash) != history.states.end()) {
    warp_->spinning |= lane_;
  } else {
    history.states[history.count++ % history.states.size()] = hash;
    warp_->spinning &= ~lane_;
    progressed = true;
  }
  warp_->deferred |= lane_;
  suspend(site);
  budget = kBudget + static_cast<int64_t>(state_bytes);  // which pays for the hash
}

Fault Team::deadlock() const {
  for (uint32_t i = 0; i < warp_count_; i++) {
    if (warps_[i].exchanging == 0) continue;
    uint32_t id = i * lanes_ + std::countr_zero(warps_[i].exchanging);
    return {.kind = Fault::Kind::WarpDeadlock, .site = threads_[id].site, .thread = id};
  }
  return barriers_.deadlock(warps()).value();
}

Fault Team::endlessWait() const {
  Fault fault{.kind = Fault::Kind::EndlessWait, .team = index};
  for (uint32_t i = 0; i < warp_count_; i++) {
    Lanes spinning = warps_[i].spinning & warps_[i].live;
    if (spinning == 0) continue;
    fault.thread = i * lanes_ + std::countr_zero(spinning);
    fault.site = threads_[fault.thread].site;
    break;
  }
  return fault;
}

bool Team::mayWaitForHost() const {
  for (uint32_t id = 0; id < threads; id++) {
    const Warp& warp = warps_[id / lanes_];
    if (((warp.spinning & warp.live) >> id % lanes_ & 1) != 0 &&
        grid_->gpu.memory.hostCanWrite(reinterpret_cast<uintptr_t>(histories_[id].polled)))
      return true;
  }
  return false;
}

// Faults

void Team::checkAccess(const Site* site, const void* address, uint64_t bytes, uint32_t alignment,
                       Access kind) {
  auto start = reinterpret_cast<uintptr_t>(address);
  bool aligned = (start & (alignment - 1)) == 0;
  if (bytes == 0 || (aligned && isWithin(start, bytes, stack_limit, stack_bytes))) return;
  if (!aligned || !isWithin(start, bytes, shared, shared_bytes)) {
    bool local = kind == Access::ReadLocal || kind == Access::WriteLocal;
    if (local) kind = kind == Access::WriteLocal ? Access::Write : Access::Read;
    attempt_ = {Fault::Kind::Misaligned, site, index, thread, bytes, address, kind};
    std::optional<Fault::Kind> refused =
        local && !memory_.contains(start) ? Fault::Kind::PastLocal : refusal(start, bytes, kind);
    if (refused) attempt_.kind = *refused;
    if (refused || !aligned) stop(attempt_);
  }
  if (preemption_odds_ != 0 && random_.below(preemption_odds_) == 0) {
    warp_->deferred |= lane_;
    int64_t left = budget;
    suspend(site);
    budget = left;
  }
}

std::optional<Fault::Kind> Team::refusal(uintptr_t address, uint64_t bytes, Access kind) {
  MemoryView& memory = grid_->gpu.memory;
  if (kind == Access::Call && address != 0)
    return memory.isOwnCode(address) ? std::nullopt : std::optional(Fault::Kind::HostPointer);
  if (kind == Access::Read && isWithin(address, bytes, implicit_arguments,
                                       sizeof implicit_arguments + sizeof dispatch_packet))
    return std::nullopt;
  if (!memory_.contains(address)) return memory.admit(address, bytes);
  if (isWithin(address, bytes, shared, shared_bytes) ||
      isWithin(address, bytes, stack_limit, stack_bytes))
    return std::nullopt;
  return memory_.isShared(address) ? Fault::Kind::PastShared : Fault::Kind::OtherStack;
}

void Team::stop(const Fault& fault) {
  fault_ = fault;
  fault_.team = index;
  fault_.thread = thread;
  faulted_ = true;
  Fiber abandoned = nullptr;
  switchFiber(&abandoned, host_);
  __builtin_unreachable();
}

void Team::stopOnBadAddress(const void* address) {
  Fault fault =
      attempt_.address == address && address ? attempt_ : Fault{.kind = {}, .address = address};
  fault.kind = Fault::Kind::InvalidAddress;
  stop(fault);
}

}  // namespace ferry::backends::sim
