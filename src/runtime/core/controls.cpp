#include "runtime/core/controls.h"

#include <dlfcn.h>

#include <algorithm>
#include <atomic>

#include "runtime/core/host_openmp.h"
#include "runtime/core/runtime.h"
#include "support/error.h"

extern "C" int omp_get_default_device();
extern "C" void omp_set_default_device(int number);

namespace ferry::runtime {
namespace {

// libomp keeps the default device, since tasks inherit it. What it starts with is not always what
// Ferry does, so a number that the program chooses is stored with this added, to tell it apart.
constexpr int kChosen = 1 << 30;

std::atomic<bool> default_device_chosen{false};
std::atomic<uint32_t> default_teams{0};
std::atomic<uint32_t> default_team_threads{0};

int firstDefaultDevice() {
  Runtime& runtime = Runtime::get();
  const Settings& settings = runtime.settings();
  return settings.default_device.value_or(settings.local_rank.value_or(0) %
                                          std::max(runtime.deviceCount(), 1));
}

// Not when a program built without Ferry has loaded an OpenMP library ahead of it.
bool callsComeHere() {
  Dl_info ours{};
  Dl_info first{};
  return dladdr(&default_device_chosen, &ours) &&
         dladdr(dlsym(RTLD_DEFAULT, "omp_set_default_device"), &first) &&
         ours.dli_fbase == first.dli_fbase;
}

}  // namespace

// Until the program chooses a device, libomp is not asked, and so need not even start.
int defaultDevice() {
  // With no guard, which a child that was forked meanwhile would wait on for ever.
  static constinit std::atomic<int> first = 0;
  static constinit std::atomic<bool> sees_every_choice = false, worked_out = false;
  if (!worked_out) [[unlikely]] {
    first = firstDefaultDevice();
    sees_every_choice = callsComeHere();
    worked_out = true;
  }
  if (sees_every_choice && !default_device_chosen.load(std::memory_order_relaxed)) return first;
  int stored = FERRY_ORIGINAL(omp_get_default_device)();
  if (stored >= kChosen / 2) return stored - kChosen;
  return sees_every_choice || (stored == 0 && Runtime::get().settings().local_rank) ? first.load()
                                                                                    : stored;
}

void setDefaultDevice(int number) {
  default_device_chosen.store(true, std::memory_order_relaxed);
  FERRY_ORIGINAL(omp_set_default_device)(kChosen + std::clamp(number, -kChosen / 2, kChosen / 2));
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
