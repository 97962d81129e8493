// Computing single elements of HLFIR's arrays and array expressions. Indices count from 1.
#pragma once

#include "compiler/flang/fir/ir.h"

namespace ferry::flang {

// Of a variable, or of a fir.shape.
Values extentsOf(Builder& builder, Value array);

Value addressOfElement(Builder& builder, Value variable, const Values& indices);

// A scalar is its own element.
Value elementOf(Builder& builder, Value array, const Values& indices);

// Replaces an assignment of arrays by loops that assign each element as they compute it.
void expandToLoops(hlfir::AssignOp assign);

// Of two integers or two reals.
Value add(Builder& builder, Value a, Value b);
Value multiply(Builder& builder, Value a, Value b);

}  // namespace ferry::flang
