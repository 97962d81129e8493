// OpenMP's omp_target_* routines. One that returns a status reports a wrong argument with it.
#include <climits>
#include <optional>

#include "runtime/core/controls.h"
#include "runtime/core/export.h"
#include "runtime/core/fatal.h"
#include "runtime/core/routines/allocators.h"
#include "runtime/core/routines/copy.h"
#include "runtime/core/routines/deferred.h"
#include "runtime/core/routines/device_memory.h"
#include "runtime/core/runtime.h"

namespace ferry::runtime {

#define FERRY_CALL_SITE \
  CallSite { .return_address = __builtin_return_address(0) }

namespace {

constexpr int kSuccess = 0;
constexpr int kFailure = -1;

Device* device(int number) {
  return guarded([&] { return Runtime::get().device(number); });
}

bool namesDevice(int number) {
  return guarded([&] { return Runtime::get().namesDevice(number); });
}

std::optional<BoxCopy> flatCopy(void* to, const void* from, size_t bytes, size_t to_offset,
                                size_t from_offset, int to_device, int from_device) {
  if (!namesDevice(to_device) || !namesDevice(from_device)) return std::nullopt;
  if (bytes != 0 && (!to || !from)) return std::nullopt;
  return BoxCopy{{device(to_device), reinterpret_cast<uintptr_t>(to) + to_offset},
                 {device(from_device), reinterpret_cast<uintptr_t>(from) + from_offset},
                 bytes};
}

std::optional<BoxCopy> rectangularCopy(void* to, const void* from, size_t element_bytes, int rank,
                                       const size_t* volume, Subvolume to_part, Subvolume from_part,
                                       int to_device, int from_device) {
  if (rank < 1 || element_bytes == 0 || !volume) return std::nullopt;
  for (const Subvolume& part : {to_part, from_part})
    if (!part.offsets || !part.dimensions) return std::nullopt;
  std::optional<BoxCopy> copy = flatCopy(to, from, element_bytes, 0, 0, to_device, from_device);
  if (copy && !selectSubvolume(*copy, {volume, static_cast<size_t>(rank)}, to_part, from_part))
    return std::nullopt;
  return copy;
}

int copyNow(const std::optional<BoxCopy>& copy, const CallSite& site) {
  if (!copy) return kFailure;
  guarded([&] { copyBox(*copy, site); });
  return kSuccess;
}

int copyLater(std::optional<BoxCopy> copy, CallSite site, int count, void* const* objects) {
  if (!copy || count < 0 || (count > 0 && !objects)) return kFailure;
  site.nowait = true;
  guarded([&] {
    runAsTargetTask([box = std::move(*copy), site] { copyBox(box, site); },
                    {objects, static_cast<size_t>(count)});
  });
  return kSuccess;
}

}  // namespace

FERRY_EXPORT void* omp_target_alloc(size_t bytes, int number) {
  CallSite site = FERRY_CALL_SITE;
  return guarded([&] { return allocateOn(device(number), bytes, hal::MemoryKind::Device, site); });
}

FERRY_EXPORT void omp_target_free(void* block, int number) {
  CallSite site = FERRY_CALL_SITE;
  if (block) guarded([&] { releaseOn(device(number), block, site); });
}

FERRY_EXPORT int omp_target_is_present(const void* host, int number) {
  if (!host || !namesDevice(number)) return 0;
  Device* target = device(number);
  return !target || mappedAddress(*target, host);
}

FERRY_EXPORT int omp_target_is_accessible(const void* host, size_t bytes, int number) {
  if (!host || !namesDevice(number)) return 0;
  Device* target = device(number);
  if (auto block = allocators::blockHolding(host)) {
    size_t left =
        static_cast<const char*>(block->address) + block->bytes - static_cast<const char*>(host);
    Device* owner = device(block->device);
    if (block->kind == hal::MemoryKind::Device) return bytes <= left && owner == target;
    if (bytes <= left && owner && target && owner->info().backend == target->info().backend)
      return 1;
  }
  return !target || target->info().reachesHostMemory();
}

// For Fortran's use_device_addr and use_device_ptr. An address that is not mapped stays as it is.
FERRY_EXPORT void* __ferry_device_address(void* host, int64_t number) {
  return guarded([&] {
    Device* target = host ? deviceForDirective(number) : nullptr;
    if (!target) return host;
    LockedData data = target->data();
    auto address = reinterpret_cast<mapping::Address>(host);
    const mapping::Entry* entry = data->table.matching(address);
    return entry ? mapping::pointer(entry->translate(address)) : host;
  });
}

FERRY_EXPORT void* omp_get_mapped_ptr(const void* host, int number) {
  if (!host || !namesDevice(number)) return nullptr;
  Device* target = device(number);
  void* mapped = target ? mappedAddress(*target, host) : nullptr;
  bool shared = !target || mapping::isUnified(target->setup().mode);
  return !mapped && shared ? const_cast<void*>(host) : mapped;
}

FERRY_EXPORT int omp_target_associate_ptr(const void* host, const void* block, size_t bytes,
                                          size_t offset, int number) {
  Device* target = namesDevice(number) ? device(number) : nullptr;
  if (!target || !host || !block || bytes == 0) return kFailure;
  CallSite site = FERRY_CALL_SITE;
  const void* begin = static_cast<const char*>(block) + offset;
  return guarded([&] { return associate(*target, host, begin, bytes, site); }) ? kSuccess
                                                                               : kFailure;
}

FERRY_EXPORT int omp_target_disassociate_ptr(const void* host, int number) {
  Device* target = namesDevice(number) ? device(number) : nullptr;
  if (!target || !host) return kFailure;
  CallSite site = FERRY_CALL_SITE;
  return guarded([&] { return disassociate(*target, host, site); }) ? kSuccess : kFailure;
}

FERRY_EXPORT int omp_target_memcpy(void* to, const void* from, size_t bytes, size_t to_offset,
                                   size_t from_offset, int to_device, int from_device) {
  return copyNow(flatCopy(to, from, bytes, to_offset, from_offset, to_device, from_device),
                 FERRY_CALL_SITE);
}

FERRY_EXPORT int omp_target_memcpy_rect(void* to, const void* from, size_t element_bytes, int rank,
                                        const size_t* volume, const size_t* to_offsets,
                                        const size_t* from_offsets, const size_t* to_dimensions,
                                        const size_t* from_dimensions, int to_device,
                                        int from_device) {
  if (!to && !from) return INT_MAX;  // asks for the highest rank
  return copyNow(rectangularCopy(to, from, element_bytes, rank, volume, {to_offsets, to_dimensions},
                                 {from_offsets, from_dimensions}, to_device, from_device),
                 FERRY_CALL_SITE);
}

FERRY_EXPORT void* omp_target_memset(void* begin, int value, size_t bytes, int number) {
  CallSite site = FERRY_CALL_SITE;
  guarded([&] { fillOn(device(number), begin, value, bytes, site); });
  return begin;
}

FERRY_EXPORT void* llvm_omp_target_lock_mem(void* host, size_t bytes, int number) {
  if (!host || bytes == 0) return nullptr;
  if (Device* target = device(number)) guarded([&] { pin(*target, host, bytes); });
  return host;
}

FERRY_EXPORT void llvm_omp_target_unlock_mem(void* host, int number) {
  if (Device* target = device(number)) guarded([&] { unpin(*target, host); });
}

FERRY_EXPORT int omp_target_memcpy_async(void* to, const void* from, size_t bytes, size_t to_offset,
                                         size_t from_offset, int to_device, int from_device,
                                         int count, void* const* objects) {
  return copyLater(flatCopy(to, from, bytes, to_offset, from_offset, to_device, from_device),
                   FERRY_CALL_SITE, count, objects);
}

FERRY_EXPORT int omp_target_memcpy_rect_async(void* to, const void* from, size_t element_bytes,
                                              int rank, const size_t* volume,
                                              const size_t* to_offsets, const size_t* from_offsets,
                                              const size_t* to_dimensions,
                                              const size_t* from_dimensions, int to_device,
                                              int from_device, int count, void* const* objects) {
  if (!to && !from) return INT_MAX;
  return copyLater(
      rectangularCopy(to, from, element_bytes, rank, volume, {to_offsets, to_dimensions},
                      {from_offsets, from_dimensions}, to_device, from_device),
      FERRY_CALL_SITE, count, objects);
}

FERRY_EXPORT void* omp_target_memset_async(void* begin, int value, size_t bytes, int number,
                                           int count, void* const* objects) {
  CallSite site = FERRY_CALL_SITE;
  site.nowait = true;
  Device* target = device(number);
  guarded([&] {
    runAsTargetTask([=] { fillOn(target, begin, value, bytes, site); },
                    {objects, static_cast<size_t>(objects && count > 0 ? count : 0)});
  });
  return begin;
}

}  // namespace ferry::runtime
