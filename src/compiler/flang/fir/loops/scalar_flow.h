// Where a scalar variable is read and written, and which comes first.
#pragma once

#include "compiler/flang/fir/ir.h"

namespace ferry::flang {

struct Access {
  enum Kind {
    Read,
    Write,      // of all of it
    WritePart,  // a component or a substring
    Update,     // a call that may read it, and may write it
    Unknown,    // the same, of code that may also use it as a lock or in an atomic
    Other,
  };

  Operation* op;
  Value address;
  Kind kind;

  bool mayWrite() const { return kind != Read; }
};

std::vector<Access> accessesOf(hlfir::DeclareOp variable, Unit& unit);

// Whether it may be reached by something other than its name in this procedure.
bool hasOtherNames(hlfir::DeclareOp variable, Unit& unit);

class ScalarFlow {
 public:
  ScalarFlow(hlfir::DeclareOp variable, Unit& unit);

  std::vector<Access> accessesIn(mlir::Region& region) const;
  // Whether code in the region may read the value that the variable has at its start.
  bool readsFirst(mlir::Region& region) const { return effectOf(region) == Effect::Reads; }
  // Whether the variable is always set there, before any read.
  bool alwaysSets(mlir::Region& region) const { return effectOf(region) == Effect::Sets; }
  // Whether anybody may read the value that it has after the operation.
  bool isReadAfter(Operation* op) const;

 private:
  // What the paths through some code do first: one of them reads, all of them set, or neither.
  enum class Effect { None, Reads, Sets };

  Effect effectOf(Operation* op) const;
  Effect effectOf(mlir::Region& region) const;
  // From after that operation, or from the block's start, to the end of the region.
  Effect effectFrom(mlir::Block& block, Operation* after) const;
  Effect effectIn(mlir::Block& block, Operation* after) const;
  // The construct or procedure with which the value goes; null if it lives on.
  Operation* lifetime() const;

  hlfir::DeclareOp variable_;
  std::vector<Access> accesses_;
  llvm::DenseMap<Operation*, Effect> direct_;
  // The accesses and the operations that hold them, in order.
  llvm::DenseMap<mlir::Block*, std::vector<Operation*>> relevant_;
};

}  // namespace ferry::flang
