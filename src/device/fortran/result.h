// An intrinsic with an array result allocates it in a descriptor that its caller frees.
#pragma once

#include "device/fortran/support.h"

namespace ferry::fortranrt {

inline void allocateVector(Descriptor& result, int64_t extent, Place place) {
  result.rank = 1;
  result.dim(0) = {1, extent, 0};
  allocateStorage(result, place);
}

inline void allocateLike(Descriptor& result, const Descriptor& array, Place place) {
  result.rank = array.rank;
  for (int i = 0; i < array.rank; i++) result.dim(i) = {1, array.dim(i).extent, 0};
  allocateStorage(result, place);
}

// Positions in an array's element order: all of them, or those along one dimension.
struct Line {
  int64_t first;
  int64_t step;
  int64_t count;

  int64_t operator[](int64_t index) const { return first + index * step; }
};

inline Line whole(const Descriptor& array) { return {0, 1, array.size()}; }

// The line along `dim` that gives the element at `position` of a result without that dimension.
inline Line lineAlong(const Descriptor& array, int dim, int64_t position) {
  int64_t step = 1;
  for (int i = 0; i < dim - 1; i++) step *= array.dim(i).extent;
  int64_t count = array.dim(dim - 1).extent;
  return {position % step + position / step * step * count, step, count};
}

inline void allocateWithoutDimension(Descriptor& result, const Descriptor& array, int dim,
                                     Place place) {
  if (dim < 1 || dim > array.rank) fault(place, "DIM= is not a dimension of the array");
  result.rank = array.rank - 1;
  for (int i = 0; i < result.rank; i++)
    result.dim(i) = {1, array.dim(i < dim - 1 ? i : i + 1).extent, 0};
  allocateStorage(result, place);
}

// Calls `action` with a zero of the C++ type of an integer or real array's elements.
template <typename Action>
void withNumberType(const Descriptor& array, Place place, Action action) {
  switch (array.type) {
    case Type::Integer4: return action(int32_t{});
    case Type::Integer8: return action(int64_t{});
    case Type::Real4: return action(float{});
    case Type::Real8: return action(double{});
    default:
      fault(place,
            "in a kernel, this form of the intrinsic needs integers or reals of kind 4 or 8");
  }
}

}  // namespace ferry::fortranrt
