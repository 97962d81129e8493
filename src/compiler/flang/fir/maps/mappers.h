// The mappers that users declare. Those that Flang makes up for types with allocatable components
// are of no use, since the runtime finds such components by itself.
#pragma once

#include "compiler/flang/fir/constructs.h"

namespace ferry::flang {

class Mappers {
 public:
  explicit Mappers(Unit& unit);

  // Null if the map has none of the user's.
  mlir::FlatSymbolRefAttr of(omp::MapInfoOp map) const;
  // The default mappers of the types of its components, at any depth.
  llvm::SetVector<omp::DeclareMapperOp> within(Type type) const;
  void eraseUnused();

 private:
  Unit& unit_;
  llvm::DenseMap<Type, omp::DeclareMapperOp> defaults_;
};

}  // namespace ferry::flang
