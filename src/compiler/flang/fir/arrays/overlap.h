// Whether an assignment needs a temporary, by Fortran's rules of aliasing.
#pragma once

#include "compiler/flang/fir/ir.h"

namespace ferry::flang {

// Where an address or a descriptor leads, through associate names and maps.
struct Place {
  hlfir::DeclareOp variable;                // null if there is none
  std::vector<llvm::StringRef> components;  // from the variable inwards
  bool through_pointer = false;             // or an equivalence

  explicit Place(Value address);
};

// Whether they are computed alike, as two mentions of one section or element in a statement are.
bool isSame(Value a, Value b);

// False only if computing one element of the right side cannot read another element of the left.
// `ops` compute the right side.
bool readsWhatItOverwrites(hlfir::AssignOp assign, std::vector<Operation*> ops);

}  // namespace ferry::flang
