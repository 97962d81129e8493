#include "runtime/checker/launch.h"

#include <algorithm>
#include <condition_variable>

#include "abi/offload.h"
#include "runtime/checker/races/cells.h"

namespace ferry::checker {
namespace {

constexpr unsigned kReadsOfAPoll = 10000;

struct Turns {
  std::mutex mutex;
  std::condition_variable changed;
  std::vector<const events::Directive*> running;
  bool one_polls = false;
  uint64_t launches = 0;
};

}  // namespace

void beginLaunch(const Launch& launch) {
  auto& turns = lasting<Turns>();
  std::unique_lock lock(turns.mutex);
  turns.changed.wait(lock, [&] { return turns.running.empty() || turns.one_polls; });
  Launch& current = currentLaunch();
  if (turns.running.empty()) {
    current = launch;
    current.number = ++turns.launches;
    current.label = __ferry_check_state.checks_races ? nextKernel() : 0;
  } else {
    current.follows_host_pointers = true;
    current.label = 0;
    current.footprint = nullptr;
  }
  turns.running.push_back(launch.directive);
}

void endLaunch(const events::Directive& directive, void (*whenIdle)()) {
  auto& turns = lasting<Turns>();
  std::scoped_lock lock(turns.mutex);
  std::erase(turns.running, &directive);
  if (!turns.running.empty()) {
    currentLaunch().directive = turns.running.front();
    return;
  }
  currentLaunch() = {};
  turns.one_polls = false;
  whenIdle();
  turns.changed.notify_all();
}

void forgetLaunches() {
  auto& turns = lasting<Turns>();
  uint64_t launches = turns.launches;
  new (&turns) Turns{.launches = launches};
  currentLaunch() = {};
}

void noteAtomicAccess(const Access& access) {
  static constinit thread_local Address polled = 0;
  static constinit thread_local unsigned reads = 0;
  if (access.site->writes() || access.range.begin != polled) reads = 0;
  polled = access.range.begin;
  if (++reads % kReadsOfAPoll != 0) return;
  auto& turns = lasting<Turns>();
  std::scoped_lock lock(turns.mutex);
  turns.one_polls = true;
  turns.changed.notify_all();
}

const Block* Launch::blockWithBase(Address base) const {
  for (const events::Clause& clause : directive->clauses) {
    if (clause.type & abi::map::kLiteral) continue;
    const Mapping* mapping = deviceData().by_host[device].find(addressOf(clause.begin));
    if (mapping && mapping->onDevice({addressOf(clause.base)}).begin == base)
      return deviceData().blocks.find(mapping->device);
  }
  return nullptr;
}

bool Launch::isImplicitScalar(std::string_view name) const {
  return std::ranges::any_of(directive->clauses, [&](const events::Clause& clause) {
    return (clause.type & abi::map::kImplicit) && clause.variable.name() == name;
  });
}

}  // namespace ferry::checker
