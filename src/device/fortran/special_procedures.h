// Final procedures, and defined assignments of components.
#pragma once

#include "device/fortran/support.h"

// The device link answers this, so that other programs have no code for them.
extern "C" bool __ferry_has_special_procedures();

namespace ferry::fortranrt {

void runFinalProcedures(const Descriptor& array, const DerivedType& type, Place place);

inline void finalizeElements(const Descriptor& array, Place place) {
  const DerivedType* type = __ferry_has_special_procedures() ? array.derived() : nullptr;
  if (type && array.base) runFinalProcedures(array, *type, place);
}

// Whether an intrinsic assignment of the type runs any procedure.
inline bool hasSpecialAssignment(const DerivedType& type) {
  return __ferry_has_special_procedures() &&
         !(type.has_no_defined_assignment && type.needs_no_finalization);
}

// Assigns each component of each element. The two do not overlap, and `to` is finalised already.
void assignComponents(const Descriptor& to, const Descriptor& from, Place place);

}  // namespace ferry::fortranrt
