// Computing single elements of HLFIR's arrays and array expressions. Indices count from 1.
#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver::workdistribute {

// Of a variable, or of a fir.shape.
fir::Values extentsOf(const fir::Builder& builder, fir::Value array);

fir::Value addressOfElement(const fir::Builder& builder, fir::Value variable,
                            const fir::Values& indices);

// A scalar is its own element.
fir::Value elementOf(const fir::Builder& builder, fir::Value array, const fir::Values& indices);

// Of two integers or two reals.
fir::Value add(const fir::Builder& builder, fir::Value a, fir::Value b);
fir::Value multiply(const fir::Builder& builder, fir::Value a, fir::Value b);
fir::Value zero(const fir::Builder& builder, const std::string& type);

}  // namespace ferry::driver::workdistribute
