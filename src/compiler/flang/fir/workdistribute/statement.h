// The statements of a `workdistribute` construct, and how each can be spread over a device.
#pragma once

#include "compiler/flang/fir/ir.h"

namespace ferry::flang::workdistribute {

struct Statement {
  std::vector<Operation*> ops;
  mutable hlfir::AssignOp assign;  // null if the left side has a vector subscript

  Value rhs() const { return assign.getRhs(); }
  Value lhs() const { return assign.getLhs(); }
};

enum class Method {
  Elementwise,    // an iteration for each element
  ThroughBuffer,  // the same twice, since the right side reads what the left side overwrites
  Sum,            // the scalar is cleared, then takes part in a reduction
  OneThread,
};

struct Plan {
  Method method;
  std::string obstacle;  // why a statement with arrays is left to one thread
};

std::vector<Statement> statementsOf(Operation* construct);
Plan planFor(const Statement& statement, Operation* construct);

// Whether any statement of the construct assigns to the variable.
bool isAssigned(hlfir::DeclareOp variable, Operation* construct);

// The value whose extents are those of the statement's loop.
Value shapeSource(const Statement& statement, Method method);

}  // namespace ferry::flang::workdistribute
