// What a map stands for, from the point where the region's variables are settled until lowerMaps.
#pragma once

#include "compiler/flang/fir/constructs.h"

namespace ferry::flang {

enum class Use {
  Data,      // as its flags say
  Address,   // the kernel needs the variable's address or descriptor, and nothing is moved for it
  OnDevice,  // has_device_addr
  OwnCopy,   // the host's values, whatever is mapped
};
Use useOf(omp::MapInfoOp map);
void setUse(omp::MapInfoOp map, Use use);

// Null for a temporary of Flang's.
hlfir::DeclareOp variableOf(omp::MapInfoOp map);

// Whether it is of an associate name that stands for a list item: see tree/list_items.cpp.
bool isNamedItem(omp::MapInfoOp map);

// From a variable to a part of it.
struct Path {
  hlfir::DeclareOp root;
  Values descriptors;               // the addresses of those that it goes through
  llvm::StringRef first_component;  // empty if it has none
};
Path pathTo(omp::MapInfoOp named_item);

// The `declare target` variable that kernels find by its name; null for any other map.
fir::GlobalOp declaredGlobalOf(omp::MapInfoOp map, Unit& unit);
fir::GlobalOp declaredGlobalOf(hlfir::DeclareOp variable, Unit& unit);

// Whether a value of the type may hold descriptors, at any depth.
bool holdsDescriptors(Type type);

// The operations outside a region that compute the bounds and counts of its constructs. In a
// device's IR they are inside it.
llvm::SetVector<Operation*> hostEvaluationOf(omp::TargetOp target);
// Adds the operations that `value` is computed by, back to the variables.
void addSources(Value value, llvm::SetVector<Operation*>& sources);

}  // namespace ferry::flang
