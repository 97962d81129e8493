// Each host thread takes one team at a time and runs it to its end, so a grid's size costs no
// memory. Only when its teams all spin does it take on more, since on a GPU the team that they
// wait for might be running beside them.
//
// With a seed, one host thread runs everything, a few teams at a time, so that the run repeats.
#include "backends/sim/launch.h"

#include <algorithm>
#include <exception>

#include "backends/sim/helpers.h"
#include "backends/sim/team_pool.h"
#include "backends/sim/watchdog.h"
#include "hal/grid_shape.h"

namespace ferry::backends::sim {
namespace {

using Teams = std::vector<std::unique_ptr<Team>>;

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
    Teams resident;
    takeOn(resident, usualResidents());
    while (!resident.empty() && !failed_) {
      if (runPass(resident))
        watch.progressed();
      else
        wait(resident, watch);
    }
  }

  uint32_t usualResidents() const { return random_ ? kShuffledTeamsAtOnce : 1; }

  bool startNext(Team& team) {
    uint64_t taken = teams_taken_.fetch_add(1, std::memory_order_relaxed);
    if (taken >= grid_.shape.teams) return false;
    if (random_)
      team.start((*team_order_)[taken], random_->next());
    else
      team.start(taken, std::nullopt);
    return true;
  }

  void takeOn(Teams& resident, size_t count) {
    for (; count > 0 && teams_taken_ < grid_.shape.teams; count--) {
      std::unique_ptr<Team> team = borrowTeam(grid_);
      if (!startNext(*team)) return returnTeam(std::move(team));
      resident.push_back(std::move(team));
      resident_count_++;
    }
  }

  // Gives each team a round. Returns whether any of them got further.
  bool runPass(Teams& resident) {
    bool progressed = false;
    size_t staying = resident.size();
    for (std::unique_ptr<Team>& team : resident) {
      if (random_ && random_->below(2) == 0) continue;
      Team::Outcome outcome = team->runRound();
      if (outcome == Team::Outcome::Faulted) throw describe(team->fault(), grid_);
      progressed |= outcome != Team::Outcome::Waited;
      if (outcome != Team::Outcome::Finished) continue;
      if (staying <= usualResidents() && startNext(*team)) continue;
      returnTeam(std::move(team));
      resident_count_--;
      staying--;
    }
    if (staying != resident.size()) std::erase(resident, nullptr);
    return progressed;
  }

  void wait(Teams& resident, Watchdog::Watch& watch) {
    watch.idle();
    if (watch.idlePasses() > kRoundsBeforeMoreTeams / resident.size()) {
      uint32_t room = max_resident_ - std::min(max_resident_, resident_count_.load());
      takeOn(resident, std::min<size_t>(resident.size(), room));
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

  std::atomic<uint64_t> teams_taken_ = 0;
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
