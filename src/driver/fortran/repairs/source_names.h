#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// Flang tells the runtime that every directive is in a file called "FIRModule", and that most maps
// are of a variable called "unknown". Messages and traces need the real names.
void repairSourceNames(const fir::Module& module, const std::string& source);

}  // namespace ferry::driver
