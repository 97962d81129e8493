// For calls into a library that gfortran built: see abi/gfortran.h.
#include <numeric>

#include "abi/fortran_descriptor.h"
#include "abi/gfortran.h"
#include "runtime/core/export.h"

namespace ferry::runtime {

// As of gfortran 8.
struct GfortranDescriptor {
  static constexpr int8_t kDerivedType = 5;  // any type, as far as a callee that takes any knows

  struct Dimension {
    int64_t stride;  // in spans
    int64_t lower;
    int64_t upper;
  };

  void* base = nullptr;
  int64_t offset = 0;  // of the element whose subscripts are all 0, in spans
  uint64_t element_bytes = 0;
  int32_t version = 0;
  uint8_t rank = 0;
  int8_t type = kDerivedType;
  int16_t attribute = 0;
  int64_t span = 0;  // in bytes
  Dimension dimensions[abi::fortran::Descriptor::kMaxRank];
};
static_assert(sizeof(GfortranDescriptor) == abi::kGfortranDescriptorBytes);

FERRY_EXPORT GfortranDescriptor* __ferry_gfortran_descriptor(const abi::fortran::Descriptor* array,
                                                             GfortranDescriptor* room) {
  if (!array) return nullptr;
  auto span = static_cast<int64_t>(array->element_bytes);
  // The strides of a section such as a(:)%x need not be whole elements.
  for (int index = 0; index < array->rank; index++) span = std::gcd(span, array->dim(index).stride);
  *room = {.base = array->base,
           .element_bytes = array->element_bytes,
           .rank = array->rank,
           .span = span};
  for (int index = 0; index < array->rank; index++) {
    int64_t stride = span == 0 ? 0 : array->dim(index).stride / span;
    room->dimensions[index] = {.stride = stride, .lower = 1, .upper = array->dim(index).extent};
    room->offset -= stride;
  }
  return room;
}

}  // namespace ferry::runtime
