// What must be done to a value of derived type, component by component.
#pragma once

#include "device/fortran/support.h"

namespace ferry::fortranrt {

// Whether copying or dropping an element's bytes is all that it needs.
inline bool isFlat(const DerivedType* type) { return !type || type->needs_no_destruction; }

// Points `view` at a component of `object` that is stored in place.
void describeComponent(const Component& component, const char* object, Descriptor& view);

// Each acts on every element of an array, and does nothing for an intrinsic type.
void initializeElements(const Descriptor& array);
void destroyElements(const Descriptor& array, Place place);
// After elements were copied as bytes, gives them allocatable components of their own.
void unshareElements(const Descriptor& array, Place place);

void deallocate(Descriptor& array, Place place);
// The same with no final procedure.
void discard(Descriptor& array, Place place);

}  // namespace ferry::fortranrt
