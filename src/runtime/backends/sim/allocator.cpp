#include "runtime/backends/sim/allocator.h"

#include <sys/mman.h>

#include "support/system_pages.h"

namespace ferry::backends::sim {
namespace {

constexpr size_t kQuarantined = 64;
constexpr int kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

// At least a page of padding follows each allocation.
size_t mappedBytes(size_t bytes) { return pageAbove(bytes + kPageBytes); }

Region::Kind regionKind(hal::MemoryKind kind) {
  switch (kind) {
    case hal::MemoryKind::Device: return Region::Kind::Device;
    case hal::MemoryKind::Managed: return Region::Kind::Managed;
    case hal::MemoryKind::Pinned:
    case hal::MemoryKind::FineGrained: break;
  }
  return Region::Kind::Pinned;
}

void unmap(const Region& region) {
  AddressSpace::get()->erase(region.begin, region.end);
  munmap(reinterpret_cast<void*>(region.begin), region.end - region.begin);
}

}  // namespace

Allocator::~Allocator() {
  for (const Region& freed : quarantine_) unmap(freed);
}

void* Allocator::allocate(size_t bytes, hal::MemoryKind kind) {
  std::scoped_lock lock(mutex_);
  bool on_device = kind == hal::MemoryKind::Device;
  if (bytes > gpu_.model.memory_bytes - (on_device ? used_bytes_ : 0)) return nullptr;
  void* address = mmap(nullptr, mappedBytes(bytes), PROT_READ | PROT_WRITE, kAnonymous, -1, 0);
  if (address == MAP_FAILED) return nullptr;
  if (on_device) used_bytes_ += bytes;
  AddressSpace::Locked space = AddressSpace::get();
  space->assign(Region::of(address, mappedBytes(bytes), Region::Kind::Padding));
  space->assign(Region::of(address, roundUp(bytes, hal::kAllocationAlignment), regionKind(kind),
                           &gpu_.memory));
  return address;
}

void Allocator::release(void* address, size_t bytes, hal::MemoryKind kind) {
  std::scoped_lock lock(mutex_);
  if (kind == hal::MemoryKind::Device) used_bytes_ -= bytes;
  Region freed = Region::of(address, mappedBytes(bytes), Region::Kind::Freed);
  AddressSpace::get()->assign(freed);
  madvise(address, mappedBytes(bytes), MADV_DONTNEED);
  quarantine(freed);
}

void Allocator::quarantine(const Region& freed) {
  quarantine_.push_back(freed);
  if (quarantine_.size() <= kQuarantined) return;
  unmap(quarantine_.front());
  quarantine_.pop_front();
}

void Allocator::markInUse(void* block, size_t bytes, bool in_use) {
  AddressSpace::get()->assign(
      Region::of(block, bytes, in_use ? Region::Kind::Device : Region::Kind::Freed, &gpu_.memory));
}

void Allocator::pin(void* host, size_t bytes) {
  AddressSpace::get()->pin(Region::of(host, bytes, Region::Kind::Pinned));
}

void Allocator::unpin(void* host, size_t bytes) {
  AddressSpace::get()->unpin(Region::of(host, bytes, Region::Kind::Pinned));
}

}  // namespace ferry::backends::sim
