// Questions about an array's shape whose dimension is not a constant, and about a dynamic type.
#include "abi/fortran_type.h"
#include "device/fortran/support.h"

namespace ferry::fortranrt {

extern "C" {

int64_t _FortranASize(const Descriptor& array, const char* /*file*/, int /*line*/) {
  return array.size();
}

int64_t _FortranASizeDim(const Descriptor& array, int dim, const char* /*file*/, int /*line*/) {
  return array.dim(dim - 1).extent;
}

int64_t _FortranALboundDim(const Descriptor& array, int dim, const char* /*file*/, int /*line*/) {
  return array.dim(dim - 1).extent > 0 ? array.dim(dim - 1).lower : 1;
}

bool _FortranAIsContiguousUpTo(const Descriptor& array, int dimensions) {
  int64_t expected = array.element_bytes;
  bool contiguous = true;
  for (int i = 0; i < array.rank && i < dimensions; i++) {
    contiguous &= array.dim(i).stride == expected || array.dim(i).extent == 1;
    expected *= array.dim(i).extent;
  }
  return contiguous || expected == 0;
}

bool _FortranAIsContiguous(const Descriptor& array) {
  return _FortranAIsContiguousUpTo(array, array.rank);
}

// See compiler/passes/fortran/type_descriptions.cpp.
const DerivedType* __ferry_own_description(const DerivedType* type);

bool _FortranAClassIs(const Descriptor& value, const DerivedType& ancestor) {
  const DerivedType* type = value.derived();
  // A type's first component is its parent. One that only the host knows has the host's parent.
  while (type && type != &ancestor)
    type = type->has_parent ? __ferry_own_description(type->components.begin()->derived.begin())
                            : nullptr;
  return type != nullptr;
}

bool _FortranASameTypeAs(const Descriptor& one, const Descriptor& other) {
  return one.type != Type::None && one.type == other.type && one.derived() == other.derived();
}

bool _FortranAExtendsTypeOf(const Descriptor& value, const Descriptor& mold) {
  if (mold.derived()) return _FortranAClassIs(value, *mold.derived());
  return mold.type == Type::None || _FortranASameTypeAs(value, mold);
}

}  // extern "C"

}  // namespace ferry::fortranrt
