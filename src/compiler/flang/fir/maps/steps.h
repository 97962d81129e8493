// Writes the items that the runtime reads as paths through variables: see abi/fortran_items.h.
#pragma once

#include "abi/fortran_items.h"
#include "compiler/flang/fir/maps/list_items.h"

namespace ferry::flang {

namespace role = abi::fortran;

struct Step {
  Value address;
  uint64_t role = 0;
};
using Steps = llvm::SmallVector<Step>;

// What all the steps of one list item share.
struct ItemTraits {
  MapFlags flags;
  std::string name;
  uint64_t role = 0;
  mlir::FlatSymbolRefAttr mapper;  // for its piece
};

class StepWriter {
 public:
  StepWriter(Operation* directive, Unit& unit);

  std::vector<omp::MapInfoOp> write(const Steps& path, const ItemTraits& traits);

  // Each of these is null for an absent argument.
  Value addressOfData(Value variable);
  // The address of a new descriptor, which says what the variable is now.
  Value describe(Value variable);
  // The same for a copy of the descriptor as it is.
  Value copyOf(Value descriptor);

  // A temporary descriptor, or for a deferred directive a copy that lasts as long as its task.
  // `bytes` is needed for that of a string.
  Value lasting(Value temporary, int64_t bytes = 0);

  // The same address, in a form in which the translation cannot tell whose it is.
  Value disguise(Value address, Type type);

  Builder builder;

 private:
  Value unlessAbsent(Value variable, const std::function<Value()>& address);

  Unit& unit_;
  bool is_deferred_;
  int64_t kept_ = 0;
};

}  // namespace ferry::flang
