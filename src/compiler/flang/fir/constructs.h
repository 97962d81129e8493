// The clauses of OpenMP constructs, each operand together with the body's argument for it.
#pragma once

#include "compiler/flang/fir/ir.h"

namespace ferry::flang {

using MapFlags = omp::ClauseMapFlags;

inline omp::BlockArgOpenMPOpInterface argumentsOf(Operation* construct) {
  return cast<omp::BlockArgOpenMPOpInterface>(construct);
}
inline mlir::Block& bodyOf(Operation* construct) { return construct->getRegion(0).front(); }

inline bool runsOnDevice(mlir::func::FuncOp function) {
  auto declared = cast<omp::DeclareTargetInterface>(*function);
  return declared.isDeclareTarget() &&
         declared.getDeclareTargetDeviceType() != omp::DeclareTargetDeviceType::host;
}

inline bool hasFlag(omp::MapInfoOp map, MapFlags flags) {
  return omp::bitEnumContainsAny(map.getMapType(), flags);
}
inline bool isByValue(omp::MapInfoOp map) {
  return map.getMapCaptureType() == omp::VariableCaptureKind::ByCopy;
}
omp::MapInfoOp makeMap(Builder& builder, Value variable, MapFlags flags, llvm::StringRef name = "",
                       const Values& bounds = {});
// Bounds from 0 to `count` - 1.
Value makeBounds(Builder& builder, Value count);

// Of a directive with map clauses; none for any other operation.
std::vector<omp::MapInfoOp> mapsOf(Operation* directive);
// The operand that an argument of a target region's body stands for; null for any other value.
Value targetOperandOf(Value argument);
// The same, if it is a map.
omp::MapInfoOp mapOf(Value argument);

// These return the body's argument, which has the map's own type unless another is given.
mlir::BlockArgument addMap(omp::TargetOp target, omp::MapInfoOp map, Type type = {});
mlir::BlockArgument passByValue(omp::TargetOp target, Value variable, llvm::StringRef name = "");
// For a value that is not in a variable. Returns the value as the region's body has it.
Value passValue(omp::TargetOp target, Value value);
// The argument must be unused.
void eraseMap(mlir::BlockArgument argument);

// One variable of a construct's `private` and `firstprivate` clauses.
struct Private {
  Operation* construct;
  mlir::BlockArgument copy;

  Value original() const;  // outside the construct
  omp::PrivateClauseOp recipe(Unit& unit) const;
  bool isFirstprivate(Unit& unit) const;
  // On `target`: the argument by which the original reaches the device; null if it does not.
  mlir::BlockArgument mapped() const;
  void setMapped(mlir::BlockArgument argument) const;
  // Drops the copy.
  void replaceWith(Value instead) const;

 private:
  unsigned index() const;
};
std::vector<Private> privatesOf(Operation* construct);

// One variable of a construct's `reduction` clauses.
struct Reduction {
  Operation* construct;
  mlir::BlockArgument copy;

  Value original() const;
  bool isMinOrMax() const;
  // Has the body use the original.
  void drop() const;

 private:
  unsigned index() const;
};
std::vector<Reduction> reductionsOf(Operation* construct);

}  // namespace ferry::flang
