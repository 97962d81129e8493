#include "runtime/core/routines/allocators.h"

#include <algorithm>
#include <atomic>

#include <deque>
#include <limits>
#include <map>
#include <mutex>

#include "runtime/core/controls.h"
#include "runtime/core/host_openmp.h"
#include "runtime/core/routines/device_memory.h"
#include "runtime/core/runtime.h"
#include "runtime/core/tasks/libomp.h"
#include "support/text.h"

namespace ferry::runtime::allocators {

extern "C" Handle omp_get_default_allocator();
extern "C" [[gnu::visibility("default")]] Handle __kmpc_init_allocator(int32_t thread, Handle space,
                                                                       int count,
                                                                       const Trait* traits);
extern "C" [[gnu::visibility("default")]] void* omp_aligned_calloc(size_t alignment, size_t count,
                                                                   size_t bytes, Handle allocator);

namespace {

using hal::MemoryKind;

// The numbers of omp.h. LLVM's three target spaces have allocators with the same numbers.
enum : Handle { kHostSpace = 100, kSharedSpace, kDeviceSpace, kLastPredefined = 1024 };
constexpr Handle kDefaultSpaceOfLibomp = 0;  // in every version
constexpr Handle kDefaultAllocator = 1;
enum : int32_t {
  kAlignment = 2,
  kAccess,
  kPoolSize,
  kFallback,
  kFallbackData,
  kPinned,
  kLastKeyOfLibomp,
  kPinDevice,
  kPreferredDevice,
  kAtomicScope = 13,
};
enum : uintptr_t { kTrue = 1, kDefaultFallback = 11, kNullFallback, kAbortFallback, kAll = 19 };
constexpr uintptr_t kDefaultValue = std::numeric_limits<uintptr_t>::max();

struct Allocator {
  MemoryKind kind = MemoryKind::Pinned;
  std::optional<int> device{};  // otherwise the default one
  size_t alignment = 1;
  size_t room = std::numeric_limits<size_t>::max();
  uintptr_t fallback = kNullFallback;
  Handle fallback_allocator = kDefaultAllocator;
};

struct Books {
  struct Entry {
    Block block;
    void* start = nullptr;  // before alignment
  };

  std::recursive_mutex mutex;
  std::deque<MemorySpace> spaces;
  std::map<Handle, Handle> allocator_of_space;
  std::map<Handle, Allocator> allocators = {{kHostSpace, {MemoryKind::Pinned}},
                                            {kSharedSpace, {MemoryKind::Managed}},
                                            {kDeviceSpace, {MemoryKind::Device}}};
  std::map<const void*, Entry> blocks;
};

// Until this is set, programs that use only libomp's allocators take no lock here.
std::atomic<bool> in_use{false};

Books& books() {
  static Books& books = *new Books;
  return books;
}

bool isTargetSpace(Handle handle) { return handle >= kHostSpace && handle <= kDeviceSpace; }

// Nothing when ordinary host memory will do.
std::optional<Allocator> describe(Handle space, std::span<const Trait> traits) {
  Allocator allocator{.fallback = kDefaultFallback};
  std::optional<MemoryKind> kind;
  if (isTargetSpace(space)) kind = books().allocators.at(space).kind;
  if (const MemorySpace* made = memorySpace(space); made && !made->devices.empty()) {
    kind = made->with_host || made->devices.size() > 1 ? MemoryKind::Managed : MemoryKind::Device;
    allocator.device = made->devices.front();
  }
  if (kind) allocator.fallback = kNullFallback;  // host memory would be no substitute
  for (auto [key, value] : traits) {
    if (value == kDefaultValue) continue;
    if (key == kAlignment) allocator.alignment = value;
    if (key == kPoolSize) allocator.room = value;
    if (key == kFallback) allocator.fallback = value;
    if (key == kFallbackData) allocator.fallback_allocator = value;
    if (key == kPinDevice || key == kPreferredDevice) allocator.device = static_cast<int>(value);
    if (key == kPinned && value == kTrue && !kind) kind = MemoryKind::Pinned;
    if ((key == kAccess || key == kAtomicScope) && value == kAll) kind = MemoryKind::FineGrained;
  }
  if (!kind) return std::nullopt;
  allocator.kind = *kind;
  return allocator;
}

void* allocateBlock(Block block, size_t alignment) {
  size_t reserved = block.bytes + (alignment > hal::kAllocationAlignment ? alignment : 0);
  if (reserved < block.bytes) return nullptr;
  void* start = allocateOn(Runtime::get().device(block.device), reserved, block.kind, {});
  if (!start) return nullptr;
  block.address = reinterpret_cast<void*>((reinterpret_cast<uintptr_t>(start) + alignment - 1) /
                                          alignment * alignment);
  in_use = true;
  std::scoped_lock lock(books().mutex);
  books().blocks[block.address] = {block, start};
  return block.address;
}

void changeRoom(Handle handle, size_t added) {
  std::scoped_lock lock(books().mutex);
  auto found = books().allocators.find(handle);
  if (found != books().allocators.end()) found->second.room += added;
}

void* fallBack(const Allocator& allocator, size_t bytes, size_t alignment) {
  if (allocator.fallback == kNullFallback) return nullptr;
  if (allocator.fallback == kAbortFallback)
    fail("an OpenMP allocator has no room for {}, and its fallback trait says to abort",
         byteSize(bytes));
  bool to_default = allocator.fallback == kDefaultFallback;
  return omp_aligned_calloc(alignment, 1, bytes,
                            to_default ? kDefaultAllocator : allocator.fallback_allocator);
}

}  // namespace

Handle handleOf(const MemorySpace& space) {
  std::scoped_lock lock(books().mutex);
  auto found = std::ranges::find(books().spaces, space);
  return reinterpret_cast<Handle>(
      found != books().spaces.end() ? &*found : &books().spaces.emplace_back(space));
}

const MemorySpace* memorySpace(Handle space) {
  return space > kLastPredefined ? reinterpret_cast<const MemorySpace*>(space) : nullptr;
}

Handle allocatorFor(Handle space) {
  int32_t thread = __kmpc_global_thread_num(&kOwnIdent);
  std::scoped_lock lock(books().mutex);
  Handle& allocator = books().allocator_of_space[space];
  if (allocator == 0) allocator = create(thread, space, {});
  return allocator;
}

// Every handle is one of libomp's, so that it can be the default allocator or another's fallback.
// That library may be older than omp.h, and aborts on a trait that it does not know.
Handle create(int32_t thread, Handle space, std::span<const Trait> traits) {
  std::vector<Trait> known;
  for (const Trait& trait : traits)
    if (trait.key <= kLastKeyOfLibomp && trait.key != kPinned && trait.value != kDefaultValue)
      known.push_back(trait);
  // Nothing here tells the kinds of host memory apart, and libomp refuses some of them.
  Handle handle = FERRY_ORIGINAL(__kmpc_init_allocator)(thread, kDefaultSpaceOfLibomp,
                                                        std::ssize(known), known.data());
  std::scoped_lock lock(books().mutex);
  books().allocators.erase(handle);  // of a destroyed allocator at the same address
  if (std::optional<Allocator> allocator = describe(space, traits); allocator && handle != 0) {
    books().allocators[handle] = *allocator;
    in_use = true;
  }
  return handle;
}

std::optional<void*> allocate(Handle handle, size_t bytes, size_t alignment, bool zeroed) {
  if (handle == 0) handle = omp_get_default_allocator();
  if (!isTargetSpace(handle) && !(handle > kLastPredefined && in_use)) return std::nullopt;
  std::unique_lock lock(books().mutex);
  auto found = books().allocators.find(handle);
  if (found == books().allocators.end()) return std::nullopt;
  if (bytes == 0) return nullptr;
  Allocator allocator = found->second;
  bool fits = bytes <= allocator.room;
  if (fits) found->second.room -= bytes;
  lock.unlock();

  alignment = std::max({alignment, allocator.alignment, size_t{1}});
  Block block{nullptr, bytes, handle, allocator.kind, allocator.device.value_or(defaultDevice())};
  void* address = fits ? allocateBlock(block, alignment) : nullptr;
  if (!address) {
    if (fits) changeRoom(handle, bytes);
    return fallBack(allocator, bytes, alignment);
  }
  bool on_device = block.kind == MemoryKind::Device;
  if (zeroed)
    fillOn(on_device ? Runtime::get().device(block.device) : nullptr, address, 0, bytes, {});
  return address;
}

void* allocateFromDevice(int device, MemoryKind kind, size_t bytes) {
  return allocateBlock({.bytes = bytes, .kind = kind, .device = device}, 1);
}

std::optional<Block> blockHolding(const void* address) {
  if (!in_use) return std::nullopt;
  std::scoped_lock lock(books().mutex);
  auto above = books().blocks.upper_bound(address);
  if (above == books().blocks.begin()) return std::nullopt;
  const Block& block = std::prev(above)->second.block;
  if (address >= static_cast<const char*>(block.address) + block.bytes) return std::nullopt;
  return block;
}

bool release(void* address) {
  if (!in_use) return false;
  std::unique_lock lock(books().mutex);
  auto node = books().blocks.extract(address);
  lock.unlock();
  if (!node) return false;
  const auto& [block, start] = node.mapped();
  changeRoom(block.allocator, block.bytes);
  releaseOn(Runtime::get().device(block.device), start, {});
  return true;
}

}  // namespace ferry::runtime::allocators
