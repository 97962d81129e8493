// Questions about a variable that a target region uses with no clause for it.
#pragma once

#include "compiler/flang/fir/maps/list_items.h"

namespace ferry::flang {

// Whether it serves only to give its shape, to inquiries or to `private` copies.
bool isOnlyMold(Value variable, Unit& unit);
// A private copy allocates the components that its mold has allocated, and so has to see them.
inline Use useOfMold(Type type) {
  return holdsDescriptors(type) && !fir::isPointerType(type) ? Use::OwnCopy : Use::Address;
}

// Fails if `defaultmap(none)` leaves the variable with no default.
void requireDefault(omp::TargetOp target, hlfir::DeclareOp variable, Unit& unit);

}  // namespace ferry::flang
