// What instrumented code calls. passes/checker puts the calls there.
#include <dlfcn.h>
#include <malloc.h>

#include <cstring>
#include <shared_mutex>
#include <span>
#include <unordered_set>
#include <utility>

#include "runtime/checker/launch.h"
#include "runtime/checker/listener.h"
#include "runtime/checker/memory/accesses.h"
#include "runtime/checker/memory/coherence.h"
#include "runtime/checker/memory/host_objects.h"
#include "runtime/checker/races/cells.h"
#include "runtime/checker/races/kernel_variables.h"
#include "runtime/checker/races/tasks.h"
#include "runtime/mapping/fortran_array.h"

#define FERRY_HOOK extern "C" [[gnu::visibility("default")]]

namespace ferry::checker {
namespace {

using namespace shadow;

struct InstrumentedFunctions {
  ForkSafe<std::shared_mutex> mutex;
  std::unordered_set<const void*> addresses;
};

bool checksRaces() { return __ferry_check_state.checks_races != 0; }

// For the checker's own limits: no exception may reach the user's code.
template <typename Body>
void guarded(Body body) {
  try {
    body();
  } catch (const Error& error) {
    printError(error);
    runtime().endProgram(1);
  }
}

// The same test as the inline one, which simulated kernels leave to this library.
bool deviceMay(const Access& access) {
  Range range = access.range;
  uint64_t states = 0,
           wanted = 0x0101010101010101 * (access.site->writes() ? kDeviceMayWrite : kDeviceMayRead);
  if (range.bytes > sizeof states || range.begin % kChunkBytes > kChunkBytes - sizeof states)
    return false;
  std::memcpy(&states,
              bytesAt(tableEntry(range.begin).load(std::memory_order_acquire), range.begin),
              sizeof states);
  return (~states & wanted) << 8 * (sizeof states - range.bytes) == 0;
}

[[gnu::noinline]] void noteInFootprint(Footprint& footprint, int device, Access access) {
  if (access.site->flags & Site::kAtomic) return footprint.noteAtomics();
  bool on_device =
      (at(access.range.begin) & kHostReadCalls) && deviceData().blocks.find(access.range.begin);
  if (const Mapping* mapping =
          on_device ? deviceData().by_device.find(access.range.begin) : nullptr)
    access.range = mapping->onHost(access.range);
  footprint.add({on_device ? device : kHostSpace, access.site->writes() ? Use::Write : Use::Read},
                access.range, access.site);
}

[[gnu::noinline]] void deviceAccess(Address address, size_t bytes, Address base, const Site* site,
                                    uint32_t lane) {
  const Launch& launch = currentLaunch();
  if (!launch.directive || bytes == 0) return;  // an image's constructors run outside any launch
  guarded([&] {
    Access access{{address, bytes}, site};
    if (!(deviceMay(access) || checkDeviceAccess(access, base)) || launch.label == 0) return;
    uint8_t state = at(address);
    Footprint* footprint = launch.footprint;
    if (footprint && !isKernelLocal(state)) noteInFootprint(*footprint, launch.device, access);
    checkForRace(threadAt(lane), access,
                 state == kTeamVariable     ? Sharing::OneTeam
                 : state == kThreadVariable ? Sharing::OneThread
                                            : Sharing::AllTeams);
  });
}

void hostAccess(const Access& access) {
  if (access.range.bytes == 0) return;
  if (__ferry_check_state.host_always_calls != 0) noteHostAccess(access);
  guarded([&] { checkHostAccess(access); });
}

template <typename Function>
Function* nextDefinition(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

}  // namespace

FERRY_HOOK void __ferry_check_host(Address address, size_t bytes, const Site* site) {
  hostAccess({{address, bytes}, site});
}

FERRY_HOOK void __ferry_check_device(Address address, size_t bytes, Address base, const Site* site,
                                     uint32_t lane) {
  const Launch& launch = currentLaunch();
  if ((site->flags & Site::kAtomic) && launch.directive) noteAtomicAccess({{address, bytes}, site});
  uint32_t entry = tableEntry(address).load(std::memory_order_acquire);
  uint8_t state = entry < kUniformEntries ? entry : *bytesAt(entry, address);
  uint8_t wanted = site->writes() ? kDeviceOwned : kDeviceShared;
  bool whole_scalar =
      (bytes == 4 || bytes == 8) && (address & (bytes - 1)) == 0 && !(site->flags & Site::kBulk);
  if (whole_scalar && (state & wanted) == wanted && !launch.footprint &&
      (entry < kUniformEntries || *bytesAt(entry, address + bytes - 1) == state)) [[likely]] {
    if (launch.label == 0) return;
    const Thread* thread = knownThread(lane);
    if (thread && thread->identity == 0) return;
    if (thread && thread->label != 0 && cells::recordQuickly(thread->label, address, *site)) {
      if (lane == 0) cells::openWindow(address, *site);
      return;
    }
  }
  deviceAccess(address, bytes, base, site, lane);
}

// For src/device/checker. Each stays the same for a host thread.
FERRY_HOOK Position* __ferry_check_position() { return &threadAt(0); }
FERRY_HOOK size_t __ferry_check_position_bytes() { return sizeof(Thread); }
FERRY_HOOK Window* __ferry_check_windows() { return windows().data(); }

FERRY_HOOK void __ferry_check_copied_scalar(Address stand_in, const Site* site, uint32_t lane) {
  const Thread& thread = threadAt(lane);
  if (currentLaunch().label != 0 && thread.inIteration())
    guarded([&] { checkForRace(thread, {{stand_in, 4}, site}, Sharing::CopiedScalar); });
}

FERRY_HOOK void __ferry_check_step(Step step, uint64_t first, uint64_t second, uint32_t lane) {
  if (currentLaunch().directive) guarded([&] { takeStep(threadAt(lane), step, first, second); });
}

FERRY_HOOK void __ferry_check_variable(Address address, size_t bytes, const Site* site) {
  if (currentLaunch().label != 0) addKernelVariable({{address, bytes}, site->variable});
}

// A pointer is about to be passed to a function that may not be instrumented.
FERRY_HOOK void __ferry_check_escape(const void* callee, Address pointer) {
  if (at(pointer) == kUntracked) return;
  auto& functions = lasting<InstrumentedFunctions>();
  if (std::shared_lock lock(functions.mutex); functions.addresses.contains(callee)) return;
  forgive(pointer);
}

// The Fortran runtime reads or writes an array; with no site, it may do either.
FERRY_HOOK void __ferry_check_array(const mapping::FortranArray* array, const Site* site) {
  if (!array) return;
  array->forEachRun([&](Address begin, Address end) {
    Range part{begin, end - begin};
    if (site)
      hostAccess({part, site});
    else if (!deviceData().blocks.find(part.begin))
      forgiveHostBytes(part);
  });
}

FERRY_HOOK void __ferry_check_new_array(const mapping::FortranArray* array, const Site* site) {
  array->forEachRun(
      [&](Address begin, Address end) { addHeapBlock({{begin, end - begin}, site}); });
}

FERRY_HOOK void __ferry_check_new_block(Address address, size_t bytes, const Site* site) {
  addHeapBlock({{address, bytes}, site});
}

FERRY_HOOK void __ferry_check_accessible(Address address, size_t bytes) {
  if (bytes == 0) return;
  deviceData().in_place.assign({address, bytes}, std::make_shared<Origin>());
  deviceData().has_vouched = true;
}

FERRY_HOOK size_t __ferry_check_enter() { return enterFrame(); }

FERRY_HOOK void __ferry_check_local(Address address, size_t bytes, const Site* site) {
  addLocal({{address, bytes}, site});
}

FERRY_HOOK void __ferry_check_leave(size_t mark) { leaveFrame(mark); }

FERRY_HOOK void __ferry_check_file(uint32_t version, const GlobalVariable* variables,
                                   size_t variable_count, const void* const* functions,
                                   size_t function_count) {
  guarded([&] {
    if (version > kVersion) fail("this program was instrumented by a newer Ferry; upgrade Ferry");
  });
  for (const GlobalVariable& variable : std::span(variables, variable_count))
    addGlobal({{addressOf(variable.address), variable.bytes}, variable.site});
  auto& known = lasting<InstrumentedFunctions>();
  std::unique_lock lock(known.mutex);
  known.addresses.insert(functions, functions + function_count);
}

// Both copies of a `declare target` variable are right when main begins, and only then.
FERRY_HOOK void __ferry_check_main() {
  runtime().startDevices();
  findDeclaredVariables();
}

FERRY_HOOK void __ferry_check_spawn(Address task, size_t bytes, uint32_t is_target,
                                    const Dependence* dependences, uint32_t count) {
  if (checksRaces()) spawnTask({task, bytes}, is_target != 0, {dependences, count});
}

FERRY_HOOK void __ferry_check_wait_for(const Dependence* dependences, uint32_t count) {
  waitForDependences({dependences, count});
}

FERRY_HOOK void __ferry_check_wait_for_all() { waitForAllTasks(); }

FERRY_HOOK void __ferry_check_task_begins(const void* task, Address frame) {
  beginTask(task, frame);
}

FERRY_HOOK void __ferry_check_task_ends() { endTask(); }

// Any code may free what instrumented code allocated, so these two stand in front of the C library.
FERRY_HOOK void free(void* block) noexcept {
  static constinit std::atomic<void (*)(void*)> next = nullptr;
  static constinit thread_local bool looking = false;
  if (!next) {
    if (std::exchange(looking, true)) return;  // dlsym frees too
    next = nextDefinition<void(void*)>("free");
  }
  removeHeapBlock(block);
  next.load()(block);
}

FERRY_HOOK void* realloc(void* block, size_t bytes) noexcept {
  static auto* const next = nextDefinition<void*(void*, size_t)>("realloc");
  removeHeapBlock(block);
  return next(block, bytes);
}

}  // namespace ferry::checker
