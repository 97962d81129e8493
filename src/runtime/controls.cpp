#include "runtime/controls.h"

#include <algorithm>
#include <atomic>
#include <limits>

#include "runtime/host_openmp.h"
#include "runtime/runtime.h"
#include "support/error.h"

extern "C" int omp_get_default_device();
extern "C" void omp_set_default_device(int number);

namespace ferry::runtime {
namespace {

// libomp keeps the default device, since tasks inherit it, and starts it at 0. Under an MPI
// launcher that 0 means "the rank's own", so a 0 that the program chose is stored as this.
constexpr int kChosenZero = std::numeric_limits<int>::max();

std::atomic<uint32_t> default_teams{0};
std::atomic<uint32_t> default_team_threads{0};

}  // namespace

int defaultDevice() {
  int stored = FERRY_ORIGINAL(omp_get_default_device)();
  if (stored != 0) return stored == kChosenZero ? 0 : stored;
  Runtime& runtime = Runtime::get();
  const std::optional<int>& rank = runtime.settings().local_rank;
  return rank ? *rank % std::max(runtime.deviceCount(), 1) : 0;
}

void setDefaultDevice(int number) {
  bool ranked = Runtime::get().settings().local_rank.has_value();
  FERRY_ORIGINAL(omp_set_default_device)(number == 0 && ranked ? kChosenZero : number);
}

Device* deviceForDirective(int64_t argument) {
  if (argument == abi::kHostDevice) return nullptr;
  return Runtime::get().device(argument == abi::kDefaultDevice ? defaultDevice() : argument);
}

void setDefaultTeams(int teams) { default_teams = std::max(teams, 0); }
void setDefaultTeamThreads(int threads) { default_team_threads = std::max(threads, 0); }

void applyTeamDefaults(const Device& device, hal::LaunchRequest& request) {
  if (request.teams == 0) request.teams = default_teams.load(std::memory_order_relaxed);
  if (request.teams == 0) request.teams = device.limits().teams;
  if (request.threads == 0) request.threads = default_team_threads.load(std::memory_order_relaxed);
  if (request.threads == 0) request.threads = device.limits().threads;
}

}  // namespace ferry::runtime
