// Each host thread takes one team at a time and runs it to its end, so a grid's size costs no
// memory. Only when its teams all spin does it take on more, since on a GPU the team that they
// wait for might be running beside them.
//
// With a seed, one host thread runs everything, a few teams at a time, so that the run repeats.
#include "runtime/backends/sim/launch.h"

#include <algorithm>
#include <exception>

#include "runtime/backends/sim/helpers.h"
#include "runtime/backends/sim/team_pool.h"
#include "runtime/backends/sim/watchdog.h"
#include "runtime/hal/grid_shape.h"

namespace ferry::backends::sim {
namespace {

using Teams = std::vector<std::unique_ptr<Team>>;

// What one host thread has of a launch.
struct Worker {
  Teams resident;
  uint64_t next_team = 0;
  uint64_t end_team = 0;
};

// In a large grid it claims neighbouring teams together, whose memory the processor prefetches.
constexpr uint32_t kClaimsPerGrid = 2048;
constexpr uint32_t kLargestClaim = 64;
constexpr uint32_t kShuffledTeamsAtOnce = 4;
constexpr uint32_t kMaxResidentThreads = 32768;
// Rounds of spinning before a host thread takes on more teams.
constexpr uint64_t kRoundsBeforeMoreTeams = 256;
constexpr std::chrono::seconds kPatience{5};
constexpr std::chrono::seconds kPatienceWithHost{30};

void checkLimits(const Grid& grid) {
  const Model& model = grid.gpu.model;
  auto count = [](uint64_t value) { return std::to_string(value); };
  auto bytes = [](uint64_t value) { return fmt::format("{} bytes", value); };
  auto check = [&](std::string_view what, uint64_t asked, uint64_t limit, const auto& text,
                   std::string_view way_out) {
    if (asked > limit)
      failAt({grid.kernel.file, grid.kernel.line},
             "cannot launch this kernel on sim:{}: it needs {} {}, and the limit is {}; {}",
             model.name, text(asked), what, text(limit), way_out);
  };
  constexpr char kLessShared[] = "keep less in team-shared memory";
  if (grid.shape.teams == 0 || grid.shape.threads == 0) internalError("a launch has no threads");
  check("threads a team", grid.shape.threads, kMaxThreads, count, "lower thread_limit");
  // AMD limits a grid's threads rather than its teams.
  bool is_amd = model.isa == abi::Isa::Amdgcn;
  check("teams", grid.shape.teams, is_amd ? UINT32_MAX / grid.shape.threads : model.max_teams,
        count, "lower num_teams");
  check("of static shared memory", grid.kernel.shared_bytes, model.static_shared_bytes, bytes,
        kLessShared);
  check("of shared memory", grid.kernel.shared_bytes + grid.shape.dynamic_shared_bytes,
        model.shared_bytes, bytes, kLessShared);
  check("of shared memory, with other kernels' variables", grid.code.shared_extent,
        TeamMemory::kSharedCapacity - model.shared_bytes, bytes, kLessShared);
  check("of stack a thread", grid.kernel.stack_bytes, model.stack_bytes, bytes,
        "move large local arrays into mapped memory");
}

class Launch {
 public:
  explicit Launch(const Grid& grid) : grid_(grid) {
    const hal::DeviceInfo& device = grid.gpu.info;
    uint32_t per_unit = hal::residentTeams(device.arch, grid.kernel, grid.shape.threads);
    max_resident_ = std::min(device.compute_units * std::max(per_unit, 1U),
                             kMaxResidentThreads / grid.shape.threads);
    if (!grid.gpu.settings.seed) return;
    random_.emplace(Random(*grid.gpu.settings.seed).next() + Random(grid.gpu.launches++).next());
    team_order_.emplace(grid.shape.teams, *random_);
  }

  void run() {
    runWithHelpers(random_ ? 0 : grid_.shape.teams - 1, [this] {
      try {
        work();
      } catch (...) {
        if (!failed_.exchange(true)) failure_ = std::current_exception();
      }
    });
    grid_.gpu.memory.finishLaunch();
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void work() {
    Watchdog::Watch watch(watchdog_);
    Worker worker;
    takeOn(worker, usualResidents());
    while (!worker.resident.empty() && !failed_) {
      if (runPass(worker))
        watch.progressed();
      else
        wait(worker, watch);
    }
  }

  uint32_t usualResidents() const { return random_ ? kShuffledTeamsAtOnce : 1; }

  bool claimMore(Worker& worker) {
    if (worker.next_team < worker.end_team) return true;
    uint64_t count = std::clamp(grid_.shape.teams / kClaimsPerGrid, 1U, kLargestClaim);
    worker.next_team = teams_claimed_.fetch_add(count, std::memory_order_relaxed);
    worker.end_team = std::min<uint64_t>(worker.next_team + count, grid_.shape.teams);
    return worker.next_team < worker.end_team;
  }

  void startNext(Worker& worker, Team& team) {
    uint32_t next = worker.next_team++;
    if (random_)
      team.start((*team_order_)[next], random_->next());
    else
      team.start(next, std::nullopt);
  }

  void takeOn(Worker& worker, size_t count) {
    for (; count > 0 && claimMore(worker); count--) {
      startNext(worker, *worker.resident.emplace_back(borrowTeam(grid_)));
      resident_count_++;
    }
  }

  // Gives each team a round. Returns whether any of them got further.
  bool runPass(Worker& worker) {
    Teams& resident = worker.resident;
    bool progressed = false;
    size_t staying = resident.size();
    for (std::unique_ptr<Team>& team : resident) {
      if (random_ && random_->below(2) == 0) continue;
      Team::Outcome outcome = team->runRound();
      if (outcome == Team::Outcome::Faulted) throw describe(team->fault(), grid_);
      progressed |= outcome != Team::Outcome::Waited;
      if (outcome != Team::Outcome::Finished) continue;
      if (staying <= usualResidents() && claimMore(worker)) {
        startNext(worker, *team);
        continue;
      }
      returnTeam(std::move(team));
      resident_count_--;
      staying--;
    }
    if (staying != resident.size()) std::erase(resident, nullptr);
    return progressed;
  }

  void wait(Worker& worker, Watchdog::Watch& watch) {
    const Teams& resident = worker.resident;
    watch.idle();
    if (watch.idlePasses() > kRoundsBeforeMoreTeams / resident.size()) {
      uint32_t room = max_resident_ - std::min(max_resident_, resident_count_.load());
      takeOn(worker, std::min<size_t>(resident.size(), room));
    }
    std::optional<std::chrono::seconds> patience = grid_.gpu.settings.patience;
    if (watch.waited() < patience.value_or(kPatience)) return;
    if (!patience)
      patience =
          std::ranges::any_of(resident, &Team::mayWaitForHost) ? kPatienceWithHost : kPatience;
    if (watch.waited() < *patience || !watch.giveUp()) return;
    Fault fault = resident.front()->endlessWait();
    fault.count = patience->count();
    throw describe(fault, grid_);
  }

  const Grid& grid_;
  uint32_t max_resident_;
  std::optional<Random> random_;
  std::optional<Permutation> team_order_;

  std::atomic<uint64_t> teams_claimed_ = 0;
  std::atomic<uint32_t> resident_count_ = 0;
  Watchdog watchdog_;
  std::atomic<bool> failed_ = false;
  std::exception_ptr failure_;  // the first
};

}  // namespace

void runGrid(const Grid& grid) {
  checkLimits(grid);
  Launch(grid).run();
}

}  // namespace ferry::backends::sim
