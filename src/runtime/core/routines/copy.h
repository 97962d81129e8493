// Copies between any two devices, either of which may be the host.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/core/directives/operation.h"

namespace ferry::runtime {

// A box of bytes: rows of `row_bytes`, repeated along each of `outer`.
struct BoxCopy {
  struct Side {
    Device* device = nullptr;  // null for the host
    uintptr_t address = 0;
  };
  struct Dimension {
    size_t count = 0;
    size_t to_stride = 0;
    size_t from_stride = 0;
  };

  Side to;
  Side from;
  size_t row_bytes = 0;
  std::vector<Dimension> outer{};  // innermost first
};

// Where a subvolume lies in an array, outermost dimension first, in elements.
struct Subvolume {
  const size_t* offsets;
  const size_t* dimensions;
};

// Makes `copy`, whose sides are whole arrays and whose row is one element, name a subvolume of
// each. False when it does not lie inside both.
bool selectSubvolume(BoxCopy& copy, std::span<const size_t> volume, Subvolume to, Subvolume from);

void copyBox(const BoxCopy& copy, const CallSite& site);

}  // namespace ferry::runtime
