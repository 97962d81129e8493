// Whether an assignment needs a temporary, by Fortran's rules of aliasing.
#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver::fir {

// Where an address or a descriptor leads, through associate names and maps.
struct Place {
  Op variable;                          // its hlfir.declare; null if there is none
  std::vector<std::string> components;  // from the variable inwards
  bool through_pointer = false;         // or an equivalence

  explicit Place(Value address);
};

// Whether they are computed alike, as two mentions of one section or element in a statement are.
bool isSame(Value a, Value b);

// False only if computing one element of the right side cannot read another element of the left.
// `ops` compute the right side.
bool readsWhatItOverwrites(Op assign, std::vector<Op> ops);

}  // namespace ferry::driver::fir
