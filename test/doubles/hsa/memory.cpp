// Pools, access rights and copies.
#include <span>

#include <sys/mman.h>
#include <cstring>
#include "doubles/hsa/runtime.h"

namespace ferry::doubles {
namespace {

// The GPU sees locked memory this far from its host address, as ROCr is free to arrange.
constexpr uintptr_t kLockedAlias = uintptr_t{1} << 60;

hsa_agent_t ownerOf(uint64_t pool) { return {pool / 16}; }

uint32_t flagsOf(PoolKind kind) {
  constexpr uint32_t kExtendedScope = 8;
  switch (kind) {
    case PoolKind::HostFine:
    case PoolKind::DeviceFine: return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED;
    case PoolKind::HostExtended: return kExtendedScope;
    case PoolKind::Kernarg:
      return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED |
             HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_KERNARG_INIT;
    case PoolKind::HostCoarse:
    case PoolKind::DeviceCoarse: return HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED;
    case PoolKind::Group: break;
  }
  violation("the global flags of a group segment");
}

hsa_amd_memory_pool_access_t access(int gpu, uint64_t pool) {
  int owner = gpuOf(ownerOf(pool));
  if (owner == gpu) return HSA_AMD_MEMORY_POOL_ACCESS_ALLOWED_BY_DEFAULT;
  return owner < 0 || runtime().peers ? HSA_AMD_MEMORY_POOL_ACCESS_DISALLOWED_BY_DEFAULT
                                      : HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED;
}

Block& blockAt(const void* address, Block::Origin origin) {
  Block* block = runtime().machine->find(address);
  require(block && block->begin == address && block->origin == origin,
          "{} is not the start of such a block", address);
  return *block;
}

// Checks one side of a copy that `engine` makes, and returns its real address.
void* sideOfCopy(const void* given, size_t bytes, hsa_agent_t agent, int engine) {
  auto* address = reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(given) & ~kLockedAlias);
  Block* block = runtime().machine->find(address, bytes);
  require(block != nullptr, "a copy names pageable memory at {}", given);
  require((address != given) == (block->origin == Block::Origin::Registered),
          "a copy names locked memory by its host address");
  require(gpuOf(agent) == (block->onDevice() ? block->gpu : -1), "a copy names the wrong owner");
  require(isMapped(*block, engine), "GPU {} has no access to {}", engine, given);
  return address;
}

}  // namespace

bool isMapped(const Block& block, int gpu) {
  return (block.onDevice() && block.gpu == gpu) || block.granted.contains(gpu) ||
         block.origin == Block::Origin::Registered;
}

}  // namespace ferry::doubles

using namespace ferry::doubles;

hsa_status_t hsa_amd_agent_iterate_memory_pools(hsa_agent_t agent,
                                                hsa_status_t (*visit)(hsa_amd_memory_pool_t, void*),
                                                void* data) {
  return inRuntime(__func__, [&] {
    using enum PoolKind;
    auto kinds = gpuOf(agent) < 0 ? std::vector{HostCoarse, HostExtended, Kernarg, HostFine}
                                  : std::vector{Group, DeviceFine, DeviceCoarse};
    hsa_status_t status = HSA_STATUS_SUCCESS;
    for (size_t i = 0; i < kinds.size() && status == HSA_STATUS_SUCCESS; i++)
      timeline::unlocked(
          [&] { status = visit({agent.handle * 16 + static_cast<int>(kinds[i])}, data); });
    return status;
  });
}

hsa_status_t hsa_amd_memory_pool_get_info(hsa_amd_memory_pool_t pool,
                                          hsa_amd_memory_pool_info_t attribute, void* out) {
  return inRuntime(__func__, [&] {
    bool group = kindOf(pool.handle) == PoolKind::Group;
    switch (attribute) {
      case HSA_AMD_MEMORY_POOL_INFO_SEGMENT:
        return answer(out, group ? HSA_AMD_SEGMENT_GROUP : HSA_AMD_SEGMENT_GLOBAL);
      case HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS: return answer(out, flagsOf(kindOf(pool.handle)));
      case HSA_AMD_MEMORY_POOL_INFO_RUNTIME_ALLOC_ALLOWED: return answer(out, !group);
      case HSA_AMD_MEMORY_POOL_INFO_SIZE:
        return answer<size_t>(out, group ? 64 << 10 : runtime().machine->memoryBytes());
      default: violation("an unknown pool attribute");
    }
  });
}

hsa_status_t hsa_amd_agent_memory_pool_get_info(hsa_agent_t agent, hsa_amd_memory_pool_t pool,
                                                hsa_amd_agent_memory_pool_info_t attribute,
                                                void* out) {
  return inRuntime(__func__, [&] {
    require(attribute == HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, "an unknown link attribute");
    return answer(out, access(gpuOf(agent), pool.handle));
  });
}

hsa_status_t hsa_amd_memory_pool_allocate(hsa_amd_memory_pool_t pool, size_t bytes, uint32_t flags,
                                          void** address) {
  return inRuntime(__func__, [&] {
    using enum PoolKind;
    PoolKind kind = kindOf(pool.handle);
    require(bytes > 0 && flags == 0, "an allocation of no bytes, or with flags");
    require(kind == HostFine || kind == Kernarg || kind == DeviceCoarse,
            "host memory that is not coherent, or device memory that is slow");
    Machine& machine = *runtime().machine;
    if (bytes > machine.memoryBytes()) return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    int gpu = gpuOf(ownerOf(pool.handle));
    Block* block = gpu < 0 ? machine.allocate(0, bytes, ferry::hal::MemoryKind::FineGrained)
                           : machine.allocate(gpu, bytes, ferry::hal::MemoryKind::Device);
    if (!block) return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    block->pool = pool.handle;
    return answer<void*>(address, block->begin);
  });
}

hsa_status_t hsa_amd_memory_pool_free(void* address) {
  Call call(__func__);
  runtime().machine->remove(blockAt(address, Block::Origin::Allocated));
  return HSA_STATUS_SUCCESS;
}

hsa_status_t hsa_amd_agents_allow_access(uint32_t count, const hsa_agent_t* agents,
                                         const uint32_t* flags, const void* address) {
  return inRuntime(__func__, [&] {
    require(count > 0 && !flags, "a grant to nobody, or with flags");
    Block* variable = runtime().machine->find(address);
    if (variable && variable->origin == Block::Origin::Variable) return HSA_STATUS_ERROR;
    Block& block = blockAt(address, Block::Origin::Allocated);
    block.granted.clear();
    for (hsa_agent_t agent : std::span(agents, count)) {
      require(access(gpuOf(agent), block.pool) != HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED,
              "a grant to an agent that can never reach the pool");
      block.granted.insert(gpuOf(agent));
    }
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_memory_lock_to_pool(void* host, size_t bytes, hsa_agent_t* agents, int count,
                                         hsa_amd_memory_pool_t pool, uint32_t flags,
                                         void** on_gpu) {
  return inRuntime(__func__, [&] {
    require(bytes > 0 && !agents && count == 0, "a lock of no bytes, or for only some agents");
    require(kindOf(pool.handle) == PoolKind::HostFine && flags == 0, "a lock that ends coherence");
    runtime().machine->registerHost(0, host, bytes);
    return answer(on_gpu, reinterpret_cast<uintptr_t>(host) | kLockedAlias);
  });
}

hsa_status_t hsa_amd_memory_unlock(void* host) {
  Call call(__func__);
  runtime().machine->remove(blockAt(host, Block::Origin::Registered));
  return HSA_STATUS_SUCCESS;
}

// What hipMallocManaged does. Debian 12's headers predate it.
extern "C" [[gnu::visibility("default")]] hsa_status_t hsa_amd_vmem_address_reserve(
    void** address, size_t bytes, uint64_t /*hint*/, uint64_t /*flags*/) {
  return inRuntime(__func__, [&] {
    *address = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    runtime().reservations[static_cast<char*>(*address)] = bytes;
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_pointer_info(const void* address, hsa_amd_pointer_info_t* info,
                                  void* (* /*allocate*/)(size_t), uint32_t* /*count*/,
                                  hsa_agent_t** /*accessible*/) {
  return inRuntime(__func__, [&] {
    require(info->size == sizeof *info, "pointer information with no size");
    *info = {.size = sizeof *info, .type = HSA_EXT_POINTER_TYPE_UNKNOWN};
    auto reserved = runtime().reservations.lower_bound(static_cast<const char*>(address));
    if (reserved != runtime().reservations.end() && address < reserved->first + reserved->second) {
      constexpr uint32_t kReservedAddress = 5;
      std::memcpy(&info->type, &kReservedAddress, sizeof info->type);
      info->hostBaseAddress = const_cast<char*>(reserved->first);
      info->sizeInBytes = reserved->second;
    }
    const Block* block = runtime().machine->find(address);
    if (!block) return HSA_STATUS_SUCCESS;
    bool locked = block->origin == Block::Origin::Registered;
    if (locked && !runtime().old) return HSA_STATUS_SUCCESS;
    info->type = locked ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA;
    info->agentBaseAddress = block->begin + (locked ? kLockedAlias : 0);
    info->hostBaseAddress = block->onDevice() ? nullptr : block->begin;
    info->sizeInBytes = block->bytes;
    info->agentOwner = block->onDevice() ? agentOf(block->gpu) : kCpu;
    return HSA_STATUS_SUCCESS;
  });
}

// Copies are not ordered among themselves, so each has a lane of its own.
hsa_status_t hsa_amd_memory_async_copy(void* to, hsa_agent_t to_agent, const void* from,
                                       hsa_agent_t from_agent, size_t bytes, uint32_t count,
                                       const hsa_signal_t* awaited, hsa_signal_t done) {
  return inRuntime(__func__, [&] {
    require((count == 0) == !awaited, "the count of signals disagrees with their array");
    require(bytes > 0 && done.handle != 0, "a copy that completes no signal");
    int engine = gpuOf(from_agent) >= 0 ? gpuOf(from_agent) : gpuOf(to_agent);
    require(engine >= 0, "a copy between two CPU agents");
    submit(std::make_shared<Lane>(), {awaited, awaited + count}, done,
           runtime().copies_timed ? Signal::Stamp::Copy : Signal::Stamp::None,
           runtime().machine->copier(sideOfCopy(to, bytes, to_agent, engine),
                                     sideOfCopy(from, bytes, from_agent, engine), bytes));
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t* to, const hsa_dim3_t* /*at*/,
                                            const hsa_pitched_ptr_t* from,
                                            const hsa_dim3_t* /*from_at*/, const hsa_dim3_t* size,
                                            hsa_agent_t agent, hsa_amd_copy_direction_t direction,
                                            uint32_t count, const hsa_signal_t* awaited,
                                            hsa_signal_t done) {
  return inRuntime(__func__, [&] {
    require((count == 0) == !awaited, "the count of signals disagrees with their array");
    require(size->x > 0 && size->y > 0, "a copy that completes no signal");
    require(direction == hsaHostToDevice && size->z == 1, "the double only sends planes");
    for (const hsa_pitched_ptr_t* side : {to, from})
      require((reinterpret_cast<uintptr_t>(side->base) | side->pitch) % 4 == 0 &&
                  side->pitch >= size->x,
              "a rectangle is not aligned, or is wider than its pitch");
    const char* engines = std::getenv("HSA_ENABLE_SDMA");
    if (engines && *engines == '0') return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    std::vector<std::function<void()>> rows;
    auto row_of = [&](const hsa_pitched_ptr_t* side, hsa_agent_t owner) {
      return sideOfCopy(static_cast<char*>(side->base) + rows.size() * side->pitch, size->x, owner,
                        gpuOf(agent));
    };
    while (rows.size() < size->y)
      rows.push_back(
          runtime().machine->copier(row_of(to, agent), row_of(from, agentOf(-1)), size->x));
    submit(std::make_shared<Lane>(), {awaited, awaited + count}, done,
           runtime().copies_timed ? Signal::Stamp::Copy : Signal::Stamp::None, [rows] {
             for (const auto& row : rows) row();
           });
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_memory_fill(void* to, uint32_t word, size_t words) {
  return inRuntime(__func__, [&] {
    require(reinterpret_cast<uintptr_t>(to) % 4 == 0, "a fill that is not aligned");
    require(word == (word & 0xff) * 0x01010101U, "the double fills only with one byte");
    runtime().machine->filler(to, word & 0xff, 4 * words)();
    return HSA_STATUS_SUCCESS;
  });
}

hsa_status_t hsa_amd_svm_attributes_set(void* address, size_t bytes,
                                        hsa_amd_svm_attribute_pair_t* attributes, size_t count) {
  return inRuntime(__func__, [&] {
    require(bytes > 0 && count == 1, "advice on no bytes, or more than the double takes");
    if (runtime().machine->find(address)) return HSA_STATUS_ERROR;
    if (attributes->attribute == HSA_AMD_SVM_ATTRIB_GLOBAL_FLAG)
      require(attributes->value == HSA_AMD_SVM_GLOBAL_FLAG_COARSE_GRAINED &&
                  runtime().processor == "gfx90a",
              "host pages lose their coherence on a GPU that gains nothing by it");
    else
      require(attributes->attribute == HSA_AMD_SVM_ATTRIB_AGENT_ACCESSIBLE_IN_PLACE &&
                  gpuOf({attributes->value}) >= 0,
              "unknown advice");
    return HSA_STATUS_SUCCESS;
  });
}
