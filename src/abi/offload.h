// What Clang and Flang 22 hand to the __tgt_* entry points.
#pragma once

#include <cstdint>

namespace ferry::abi {

// The bits of a list item's map type.
namespace map {
inline constexpr uint64_t kTo = 0x1;
inline constexpr uint64_t kFrom = 0x2;
inline constexpr uint64_t kAlways = 0x4;
inline constexpr uint64_t kDelete = 0x8;
// The item's base is the address of a pointer to it, which is attached.
inline constexpr uint64_t kPointerAndObject = 0x10;
inline constexpr uint64_t kKernelParameter = 0x20;
// use_device_ptr or use_device_addr: the item's base is replaced with its device address.
inline constexpr uint64_t kReturnAddress = 0x40;
inline constexpr uint64_t kPrivate = 0x80;
inline constexpr uint64_t kLiteral = 0x100;
inline constexpr uint64_t kImplicit = 0x200;
inline constexpr uint64_t kClose = 0x400;
inline constexpr uint64_t kPresent = 0x1000;
inline constexpr uint64_t kHold = 0x2000;
// No storage is mapped: the pointer or descriptor at the item's base is attached to its begin.
inline constexpr uint64_t kAttach = 0x4000;
// Ferry's own, for `map(self, ...)`, which the front ends do not mark.
inline constexpr uint64_t kSelf = 0x8000;
// The item's begin points to StridedDimensions, and its size says how many.
inline constexpr uint64_t kStrided = 0x100000000000;
// One more than the index of the item for the enclosing structure.
inline constexpr uint64_t kMemberOf = 0xffff000000000000;
}  // namespace map

// The bits of a `requires` entry's data.
inline constexpr uint32_t kRequiresUnifiedSharedMemory = 0x08;
inline constexpr uint32_t kRequiresSelfMaps = 0x20;

// An element of the section llvm_offload_entries: a kernel, a variable or a requirement.
struct OffloadEntry {
  static constexpr uint16_t kOpenMp = 1;
  static constexpr uint32_t kIndirect = 0x8;
  static constexpr uint32_t kRequires = 0x10;
  static constexpr uint32_t kIndirectTable = 0x20;

  uint64_t reserved;
  uint16_t version;
  uint16_t kind;
  uint32_t flags;
  void* address;
  const char* name;
  uint64_t bytes;
  uint64_t data;
  void* auxiliary;

  bool isRequirement() const { return kind == kOpenMp && (flags & kRequires); }
  bool isKernel() const { return kind == kOpenMp && address && bytes == 0 && flags == 0; }
  bool isVariable() const {
    return kind == kOpenMp && bytes != 0 && !(flags & (kIndirect | kRequires | kIndirectTable));
  }
};

struct DeviceImage {
  const char* begin;
  const char* end;
  const OffloadEntry* entries_begin;
  const OffloadEntry* entries_end;
};

// __tgt_bin_desc: the device code of one program or shared library.
struct BinaryDescriptor {
  int32_t image_count;
  const DeviceImage* images;
  const OffloadEntry* entries_begin;
  const OffloadEntry* entries_end;
};

// ident_t
struct Ident {
  int32_t reserved[4];
  const char* place;  // see place.h
};

// The code of a `declare mapper`, which calls __tgt_push_mapper_component for each part.
using Mapper = void (*)(void* handle, void* base, void* begin, int64_t bytes, uint64_t type,
                        const char* name);

// A directive's list items, as parallel arrays.
struct Items {
  uint32_t count;
  void** bases;
  void** begins;
  const int64_t* sizes;
  const uint64_t* types;
  const char* const* names;  // may be null
  const Mapper* mappers;     // may be null
};

struct KernelArguments {
  static constexpr uint32_t kVersion = 3;
  static constexpr uint64_t kNowait = 0x1;

  uint32_t version;
  uint32_t count;
  void** bases;
  void** begins;
  const int64_t* sizes;
  const uint64_t* types;
  const char* const* names;
  const Mapper* mappers;
  uint64_t trip_count;
  uint64_t flags;
  uint32_t teams[3];
  uint32_t threads[3];
  uint32_t dynamic_shared_bytes;

  Items items() const { return {count, bases, begins, sizes, types, names, mappers}; }
};

struct StridedDimension {
  uint64_t offset;  // in elements of this dimension
  uint64_t count;
  uint64_t stride;  // in bytes
};

// In place of a device number, for a directive with no `device` clause.
inline constexpr int64_t kDefaultDevice = -1;
// Ferry's own, for code that must name the host without knowing how many devices there are.
inline constexpr int64_t kHostDevice = INT32_MIN;

}  // namespace ferry::abi
