#include "runtime/backends/hsa/system.h"

#include <algorithm>
#include <utility>

#include <pthread.h>
#include "runtime/backends/common/gpu_kernel.h"
#include "support/clock.h"
#include "support/error.h"
#include "support/fork_gate.h"

namespace ferry::backends::hsa {
namespace {

// ROCr cannot forget an event handler, and HIP may keep it running after we are gone.
struct LiveSystems {
  ForkSafe<> mutex;
  std::vector<System*> systems;
};

LiveSystems& liveSystems() {
  static auto* live = new LiveSystems;
  return *live;
}

[[gnu::constructor]] void markSystemsInChildren() {
  liveSystems();
  pthread_atfork(nullptr, nullptr, [] {
    for (System* system : liveSystems().systems) system->markInherited();
  });
}

// Success claims the fault. Otherwise ROCr prints a message of its own and aborts, which is right
// for a fault in the program's HIP code.
hsa_status_t onSystemEvent(const hsa_amd_event_t* event, void* /*data*/) {
  if (event->event_type != HSA_AMD_GPU_MEMORY_FAULT_EVENT) return HSA_STATUS_ERROR;
  bool read_only = event->memory_fault.fault_reason_mask & HSA_AMD_MEMORY_FAULT_READ_ONLY;
  hsa_status_t claimed = HSA_STATUS_ERROR;
  std::scoped_lock lock(liveSystems().mutex);
  for (System* system : liveSystems().systems) {
    if (system->launches.unfinished().empty()) continue;
    system->recordFault(
        fmt::format("stopped the GPU with a memory fault: the page at {:#x} is {}",
                    event->memory_fault.virtual_address, read_only ? "read-only" : "not mapped"),
        kBadAddressAdvice);
    claimed = HSA_STATUS_SUCCESS;
  }
  return claimed;
}

template <typename Handle>
hsa_status_t append(Handle handle, void* list) {
  static_cast<std::vector<Handle>*>(list)->push_back(handle);
  return HSA_STATUS_SUCCESS;
}

std::vector<hsa_amd_memory_pool_t> poolsOf(const Api& api, hsa_agent_t agent,
                                           hsa_amd_segment_t segment) {
  std::vector<hsa_amd_memory_pool_t> pools;
  api.check(api.amd_agent_iterate_memory_pools(agent, append, &pools), "list memory pools");
  std::erase_if(pools, [&](hsa_amd_memory_pool_t pool) {
    return api.poolInfo<hsa_amd_segment_t>(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT) != segment;
  });
  return pools;
}

// A global pool that has the flag `wanted`, if possible without the flag `unwanted`.
std::optional<hsa_amd_memory_pool_t> findPool(const Api& api, hsa_agent_t agent, uint32_t wanted,
                                              uint32_t unwanted = 0) {
  std::optional<hsa_amd_memory_pool_t> second_best;
  for (hsa_amd_memory_pool_t pool : poolsOf(api, agent, HSA_AMD_SEGMENT_GLOBAL)) {
    if (!api.poolInfo<bool>(pool, HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED) ||
        api.poolInfo<size_t>(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE) == 0)
      continue;
    auto flags = api.poolInfo<uint32_t>(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS);
    if (!(flags & wanted)) continue;
    if (!(flags & unwanted)) return pool;
    second_best = pool;
  }
  return second_best;
}

// A NUMA node may have no memory, so the nearest CPU is only the first one to try.
Agent withMemory(const Api& api, hsa_agent_t gpu, std::vector<hsa_agent_t> cpus) {
  hsa_agent_t nearest{};
  api.agent_get_info(gpu, static_cast<hsa_agent_info_t>(+kAgentInfoNearestCpu), &nearest);
  if (nearest.handle != 0) cpus.insert(cpus.begin(), nearest);
  constexpr uint32_t kKernarg = HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
  auto device = findPool(api, gpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED);
  size_t group_bytes = 0;
  for (hsa_amd_memory_pool_t pool : poolsOf(api, gpu, HSA_AMD_SEGMENT_GROUP))
    group_bytes = api.poolInfo<size_t>(pool, HSA_AMD_MEMORY_POOL_INFO_SIZE);
  for (hsa_agent_t cpu : cpus) {
    auto host = findPool(api, cpu, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED, kKernarg);
    auto kernarg = findPool(api, cpu, kKernarg);
    if (host && kernarg) return {gpu, cpu, device.value_or(*host), *host, *kernarg, group_bytes};
  }
  fail("the HSA runtime offers no host memory to GPUs; see whether rocminfo works");
}

}  // namespace

System::System(const Api& api) : api(api) {
  std::scoped_lock lock(liveSystems().mutex);
  liveSystems().systems.push_back(this);
}

System::~System() {
  {
    std::scoped_lock lock(liveSystems().mutex);
    std::erase(liveSystems().systems, this);
  }
  // Shutting down waits for the GPU, which a fault has stopped.
  if (!faulted()) api.shut_down();
}

void System::findAgents() {
  ticks_per_second_ = api.systemInfo<uint64_t>(HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY);
  api.check(api.amd_register_system_event_handler(onSystemEvent, nullptr), "watch for faults");
  std::vector<hsa_agent_t> all, cpus, gpus;
  api.check(api.iterate_agents(append, &all), "list its agents");
  for (hsa_agent_t agent : all) {
    auto type = api.agentInfo<uint32_t>(agent, HSA_AGENT_INFO_DEVICE);
    if (type == HSA_DEVICE_TYPE_CPU) cpus.push_back(agent);
    if (type == HSA_DEVICE_TYPE_GPU) gpus.push_back(agent);
  }
  for (hsa_agent_t gpu : gpus) agents_.push_back(withMemory(api, gpu, cpus));
}

const Agent* System::agentOf(hsa_agent_t gpu) const {
  auto found =
      std::ranges::find(agents_, gpu.handle, [](const Agent& agent) { return agent.gpu.handle; });
  return found == agents_.end() ? nullptr : &*found;
}

uint64_t System::hostTime(uint64_t ticks) const {
  auto ticks_ago =
      static_cast<int64_t>(api.systemInfo<uint64_t>(HSA_SYSTEM_INFO_TIMESTAMP) - ticks);
  return monotonicNanoseconds() - static_cast<int64_t>(1e9 * ticks_ago / ticks_per_second_);
}

void System::timeCopies() {
  std::call_once(copies_timed_,
                 [&] { api.check(api.amd_profiling_async_copy_enable(true), "time copies"); });
}

void System::throwIfInherited() const {
  if (inherited_)
    fail(
        "a forked child cannot use the GPUs that its parent had started; fork before the first "
        "directive, or call exec");
}

void System::recordFault(std::string what, std::string_view advice) {
  std::call_once(first_fault_, [&] {
    fault_ = std::move(what);
    advice_ = advice;
    faulted_.store(true, std::memory_order_release);
  });
}

}  // namespace ferry::backends::hsa
