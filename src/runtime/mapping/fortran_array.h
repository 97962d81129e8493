// Reading Flang's array descriptors on the host.
//
// The mapping of a strided array, such as a dummy argument given m(2:6:2, :), has to span all its
// elements, and copies that could undo other writes must leave the gaps between them alone.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include "abi/fortran_descriptor.h"
#include "runtime/mapping/entry.h"

namespace ferry::mapping {

struct FortranArray : abi::fortran::Descriptor {
  using Dimension = abi::fortran::Dimension;

  // Null unless the `readable` bytes at this address start with a descriptor.
  static const FortranArray* at(Address address, size_t readable) {
    if (address % alignof(FortranArray) != 0 || readable < sizeof(FortranArray)) return nullptr;
    const auto* array = static_cast<const FortranArray*>(pointer(address));
    bool valid = array->version == kVersion && array->rank <= kMaxRank;
    return valid && readable >= addendumAt(array->rank) ? array : nullptr;
  }

  Address data() const { return reinterpret_cast<Address>(base); }
  // 0 if it is not allocated, or has an assumed size.
  size_t count() const {
    size_t count = base ? 1 : 0;
    for (const Dimension& dimension : dimensions()) count *= std::max<int64_t>(dimension.extent, 0);
    return count;
  }
  std::span<const Dimension> dimensions() const { return {&dim(0), rank}; }

  bool hasGaps() const {
    auto expected = static_cast<int64_t>(element_bytes);
    bool gaps = false;
    for (const Dimension& dimension : dimensions()) {
      if (dimension.extent <= 0) return false;
      gaps |= dimension.extent > 1 && dimension.stride != expected;
      expected *= dimension.extent;
    }
    return gaps && element_bytes != 0;
  }

  // Of the element at this position in array element order.
  Address element(size_t position) const {
    Address address = data();
    for (const Dimension& dimension : dimensions()) {
      address += position % dimension.extent * dimension.stride;
      position /= dimension.extent;
    }
    return address;
  }

  // Calls visit(begin, end) for the contiguous runs of `count` elements from position `first`.
  template <typename Visit>
  void forEachRun(size_t first, size_t count, Visit visit) const {
    const Dimension& inner = dimensions().front();
    size_t longest = inner.stride == static_cast<int64_t>(element_bytes) ? inner.extent : 1;
    for (size_t position = first, length = 0; position < first + count; position += length) {
      length = std::min(longest - position % longest, first + count - position);
      visit(element(position), element(position) + length * element_bytes);
    }
  }

  // The same for all the data, of a scalar too. Without gaps that is one run.
  template <typename Visit>
  void forEachRun(Visit visit) const {
    if (count() * element_bytes == 0) return;
    if (hasGaps()) return forEachRun(0, count(), visit);
    visit(data(), data() + count() * element_bytes);
  }

  struct Span {
    Address begin;
    Address end;
  };
  // From the lowest byte of those elements to past the highest. Each step takes in a whole block of
  // the inner dimensions, so this does not visit every element.
  Span spanOf(size_t first, size_t count) const {
    Span span{element(first), element(first)};
    for (size_t position = first, block = 1; position < first + count; position += block) {
      Span part{element(position), element(position) + element_bytes};
      block = 1;
      for (const Dimension& dimension : dimensions()) {
        size_t left = dimension.extent - position / block % dimension.extent;
        size_t taken = std::min(left, (first + count - position) / block);
        if (taken == 0) break;
        (dimension.stride < 0 ? part.begin : part.end) += (taken - 1) * dimension.stride;
        block *= taken;
        if (taken != static_cast<size_t>(dimension.extent)) break;
      }
      span = {std::min(span.begin, part.begin), std::max(span.end, part.end)};
    }
    return span;
  }
};

}  // namespace ferry::mapping
