// What each pass on Flang's high-level IR (HLFIR) is given.
#pragma once

#include <mlir/IR/BuiltinOps.h>
#include <mlir/IR/SymbolTable.h>

#include "compiler/flang/facts.h"
#include "compiler/flang/side.h"

namespace ferry::flang {

struct Unit {
  mlir::ModuleOp module;
  Side side;
  Facts& facts;
  bool warns;
  mlir::SymbolTable symbols{module};  // a pass that adds or erases a symbol does so through this

  bool onHost() const { return side == Side::Host; }
};

}  // namespace ferry::flang
