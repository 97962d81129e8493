// The statements of a `workdistribute` construct, and how each can be spread over a device.
#pragma once

#include <string>
#include <vector>

#include "driver/fortran/fir/ir.h"

namespace ferry::driver::workdistribute {

struct Statement {
  std::vector<fir::Op> ops;
  fir::Op assign;  // null if the left side has a vector subscript

  fir::Value rhs() const { return assign.operand(0); }
  fir::Value lhs() const { return assign.operand(1); }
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

std::vector<Statement> statementsOf(fir::Op construct);
Plan planFor(const Statement& statement, fir::Op construct);

// Whether any statement of the construct assigns to the variable.
bool isAssigned(fir::Op variable, fir::Op construct);

// The value whose extents are those of the statement's loop.
fir::Value shapeSource(const Statement& statement, Method method);

}  // namespace ferry::driver::workdistribute
