#include "runtime/backends/hsa/memory.h"

#include <algorithm>
#include <memory>
#include <vector>
#include "support/system_pages.h"
#include "support/text.h"

namespace ferry::backends::hsa {
namespace {

void* allocateIn(const Api& api, hsa_amd_memory_pool_t pool, size_t bytes) {
  void* address = nullptr;
  hsa_status_t status = api.amd_memory_pool_allocate(pool, std::max<size_t>(bytes, 1), 0, &address);
  // The second is for a size that is more than the whole pool.
  if (status == HSA_STATUS_ERROR_OUT_OF_RESOURCES || status == HSA_STATUS_ERROR_INVALID_ALLOCATION)
    return nullptr;
  api.check(status, "allocate memory");
  return address;
}

bool canReach(const Api& api, hsa_agent_t gpu, hsa_amd_memory_pool_t pool) {
  hsa_amd_memory_pool_access_t access{};
  api.check(
      api.amd_agent_memory_pool_get_info(gpu, pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &access),
      "describe a link");
  return access != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

// Each grant replaces the one before, so it always names every GPU that it can.
hsa_status_t grantToAll(const System& system, hsa_amd_memory_pool_t pool, void* allocation) {
  std::vector<hsa_agent_t> gpus;
  for (const Agent& agent : system.agents())
    if (canReach(system.api, agent.gpu, pool)) gpus.push_back(agent.gpu);
  return system.api.amd_agents_allow_access(gpus.size(), gpus.data(), nullptr, allocation);
}

}  // namespace

Location locate(const System& system, const void* address, size_t bytes) {
  system.throwIfInherited();
  if (std::byte* on_gpu = system.pinned.find(address, bytes)) return {on_gpu};
  hsa_amd_pointer_info_t info{.size = sizeof info};
  system.api.check(system.api.amd_pointer_info(address, &info, nullptr, nullptr, nullptr),
                   "look up an address");
  // An address that is only reserved, as hipMallocManaged's are, has none on the GPU.
  if (info.type == HSA_EXT_POINTER_TYPE_UNKNOWN || !info.agentBaseAddress) return {};
  // The GPU sees locked memory at an address of its own. Either of the two may be the one given.
  bool locked = info.type == HSA_EXT_POINTER_TYPE_LOCKED;
  for (void* base : {info.agentBaseAddress, info.hostBaseAddress}) {
    uintptr_t offset = reinterpret_cast<uintptr_t>(address) - reinterpret_cast<uintptr_t>(base);
    if (offset >= info.sizeInBytes) continue;
    const Agent* owner = locked ? nullptr : system.agentOf(info.agentOwner);
    if (!owner && bytes > info.sizeInBytes - offset) return {};
    return {static_cast<std::byte*>(info.agentBaseAddress) + offset, owner, info.agentBaseAddress};
  }
  return {};
}

bool shareWith(const System& system, const Location& memory, const Agent& peer) {
  hsa_amd_memory_pool_t pool = memory.owner->device_pool;
  return canReach(system.api, peer.gpu, pool) &&
         grantToAll(system, pool, memory.allocation) == HSA_STATUS_SUCCESS;
}

void* allocateHost(const System& system, hsa_amd_memory_pool_t pool, size_t bytes) {
  auto free = [&](void* address) { system.api.amd_memory_pool_free(address); };
  std::unique_ptr<void, decltype(free)> memory(allocateIn(system.api, pool, bytes), free);
  if (!memory) return nullptr;
  system.api.check(grantToAll(system, pool, memory.get()), "give GPUs access to host memory");
  return memory.release();
}

Allocator::Allocator(System& system, const Agent& agent, const hal::DeviceInfo& device)
    : system_(system),
      agent_(agent),
      xnack_(device.reachesHostMemory()),
      coarse_grained_maps_(
          device.arch.processor == "gfx90a" &&
          booleanSetting("OMPX_ENABLE_GFX90A_COARSE_GRAIN_USM_MAPS").value_or(false)) {}

// Fine-grained host memory is pinned, coherent and at one address, so it serves the other kinds.
void* Allocator::allocate(size_t bytes, hal::MemoryKind kind) {
  system_.throwIfInherited();
  if (kind == hal::MemoryKind::Device && agent_.device_pool.handle != agent_.host_pool.handle)
    return allocateIn(system_.api, agent_.device_pool, bytes);
  return allocateHost(system_, agent_.host_pool, bytes);
}

void Allocator::release(void* address, size_t /*bytes*/, hal::MemoryKind /*kind*/) {
  if (!system_.faulted()) system_.api.amd_memory_pool_free(address);
}

// To the fine-grained pool: a plain lock would make the pages coarse-grained, for good.
void Allocator::pin(void* host, size_t bytes) {
  system_.throwIfInherited();
  void* on_gpu = nullptr;
  system_.api.check(
      system_.api.amd_memory_lock_to_pool(host, bytes, nullptr, 0, agent_.host_pool, 0, &on_gpu),
      "pin host memory");
  system_.pinned.add(host, bytes, on_gpu);
}

void Allocator::unpin(void* host, size_t /*bytes*/) {
  system_.pinned.remove(host);
  if (!system_.faulted())
    system_.api.check(system_.api.amd_memory_unlock(host), "unpin host memory");
}

void Allocator::prepareUnifiedMap(void* host, size_t bytes) {
  // With no XNACK to serve its faults, an APU reaches only the pages that it has been given.
  if (!xnack_) prefault(host, bytes);
  if (!coarse_grained_maps_) return;
  // Only whole pages: a neighbour on a shared page may rely on staying coherent.
  auto begin = reinterpret_cast<uintptr_t>(host);
  advise(pageAbove(begin), pageBelow(begin + bytes),
         {HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG, HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED});
}

void Allocator::prefault(void* host, size_t bytes) {
  auto begin = reinterpret_cast<uintptr_t>(host);
  advise(pageBelow(begin), pageAbove(begin + bytes),
         {HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE, agent_.gpu.handle});
}

// The kernel driver refuses advice on some memory, such as a pool's or a mapped file's. Kernels
// then get the same results, more slowly.
void Allocator::advise(uintptr_t begin, uintptr_t end, hsa_amd_svm_attribute_pair_t advice) {
  if (begin < end && !system_.faulted())
    system_.api.amd_svm_attributes_set(reinterpret_cast<void*>(begin), end - begin, &advice, 1);
}

}  // namespace ferry::backends::hsa
