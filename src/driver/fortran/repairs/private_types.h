#pragma once

#include "driver/fortran/fir/ir.h"

namespace ferry::driver {

// For a device, Flang deletes the calls that initialise and destroy a private variable of derived
// type, unless other device code makes such calls too. This puts them back.
void repairPrivateTypes(const fir::Module& device);

}  // namespace ferry::driver
