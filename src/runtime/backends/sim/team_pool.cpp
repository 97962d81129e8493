#include "runtime/backends/sim/team_pool.h"

#include <algorithm>
#include <deque>
#include <mutex>
#include <thread>
#include "support/fork_gate.h"

namespace ferry::backends::sim {
namespace {

struct Pool {
  ForkSafe<> mutex;
  std::deque<std::unique_ptr<Team>> teams;  // the most recently used first
  const size_t capacity = std::thread::hardware_concurrency() + 8;
};

// Never destroyed: kernels may run while the process exits.
Pool& pool() {
  static auto* pool = new Pool;
  return *pool;
}

std::unique_ptr<Team> takeFitting(const Grid& grid) {
  std::scoped_lock lock(pool().mutex);
  auto found = std::ranges::find_if(pool().teams, [&](auto& team) { return team->fits(grid); });
  if (found == pool().teams.end()) return nullptr;
  std::unique_ptr<Team> team = std::move(*found);
  pool().teams.erase(found);
  return team;
}

}  // namespace

std::unique_ptr<Team> borrowTeam(const Grid& grid) {
  std::unique_ptr<Team> team = takeFitting(grid);
  if (!team) team = std::make_unique<Team>(grid);
  team->prepare(grid);
  return team;
}

void returnTeam(std::unique_ptr<Team> team) {
  std::scoped_lock lock(pool().mutex);
  pool().teams.push_front(std::move(team));
  if (pool().teams.size() > pool().capacity) pool().teams.pop_back();
}

}  // namespace ferry::backends::sim
