// Flang's array descriptor: the layout of ISO_Fortran_binding.h, with Flang's additions.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace ferry::abi::fortran {

struct DerivedType;

enum class Type : int8_t {
  None = -1,  // of a class(*) that is not allocated
  Integer1 = 7,
  Integer2 = 8,
  Integer4 = 9,
  Integer8 = 10,
  Logical2 = 13,
  Logical4 = 14,
  Logical8 = 15,
  Real4 = 27,
  Real8 = 28,
  Complex4 = 34,
  Complex8 = 35,
  Logical1 = 39,
  Character = 40,
  Derived = 42,
};

enum class Attribute : uint8_t { Other, Pointer, Allocatable };

struct Dimension {
  int64_t lower;
  int64_t extent;
  int64_t stride;  // in bytes
};

// Only `rank` dimensions follow it in memory, and after them the derived type, if it has one. So a
// Descriptor is never copied by value.
struct Descriptor {
  static constexpr int32_t kVersion = 20240719;
  static constexpr int kMaxRank = 15;
  static constexpr uint8_t kHasAddendum = 1;

  char* base;
  uint64_t element_bytes;
  int32_t version;
  uint8_t rank;
  Type type;
  Attribute attribute;
  uint8_t extra;

  Dimension& dim(int index) { return reinterpret_cast<Dimension*>(this + 1)[index]; }
  const Dimension& dim(int index) const {
    return reinterpret_cast<const Dimension*>(this + 1)[index];
  }

  // Where the addendum starts. It has the derived type, and room for a length parameter.
  static constexpr size_t addendumAt(int rank) {
    return sizeof(Descriptor) + rank * sizeof(Dimension);
  }
  static constexpr size_t bytesFor(int rank, bool has_addendum) {
    return addendumAt(rank) + (has_addendum ? 2 * sizeof(void*) : 0);
  }
  size_t bytes() const { return bytesFor(rank, extra & kHasAddendum); }

  const DerivedType* derived() const {
    if (type != Type::Derived || !(extra & kHasAddendum)) return nullptr;
    return *reinterpret_cast<const DerivedType* const*>(&dim(rank));
  }
  void setDerived(const DerivedType* derived) {
    if (extra & kHasAddendum) *reinterpret_cast<const DerivedType**>(&dim(rank)) = derived;
  }

  int64_t size() const {
    int64_t count = 1;
    for (int i = 0; i < rank; i++) count *= dim(i).extent;
    return count;
  }

  // The element at this position in array element order. A scalar is the same at every position.
  char* at(int64_t position) const {
    if (rank == 0) return base;
    char* address = base;
    for (int i = 0; i + 1 < rank; i++) {
      address += position % dim(i).extent * dim(i).stride;
      position /= dim(i).extent;
    }
    return address + position * dim(rank - 1).stride;
  }

  // Sets the strides of an array with no gaps.
  void makeContiguous() {
    int64_t stride = element_bytes;
    for (int i = 0; i < rank; i++) {
      dim(i).stride = stride;
      stride *= dim(i).extent;
    }
  }

  void copyTypeFrom(const Descriptor& other) {
    type = other.type;
    element_bytes = other.element_bytes;
    setDerived(other.derived());
  }
};

// Room for a descriptor of any rank.
struct LocalDescriptor : Descriptor {
  LocalDescriptor(Type element, uint64_t bytes, int dimensions)
      : Descriptor{
            nullptr,          bytes,       kVersion, static_cast<uint8_t>(dimensions), element,
            Attribute::Other, kHasAddendum} {
    setDerived(nullptr);
  }

  Dimension room[kMaxRank + 1];
};

}  // namespace ferry::abi::fortran
