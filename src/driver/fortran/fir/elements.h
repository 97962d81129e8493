// Computing single elements of HLFIR's arrays and array expressions. Indices count from 1.
#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver::fir {

// Of a variable, or of a fir.shape.
fir::Values extentsOf(const Builder& builder, Value array);

fir::Value addressOfElement(const Builder& builder, Value variable, const Values& indices);

// A scalar is its own element.
fir::Value elementOf(const Builder& builder, Value array, const Values& indices);

// Replaces an assignment of arrays by loops that assign each element as they compute it.
void expandToLoops(Op assign);

// Of two integers or two reals.
fir::Value add(const Builder& builder, Value a, Value b);
fir::Value multiply(const Builder& builder, Value a, Value b);
fir::Value zero(const Builder& builder, const std::string& type);

}  // namespace ferry::driver::fir
