// The half of the repair of self maps that writes what the runtime reads: see self_maps.h.
#pragma once

namespace llvm {
class Module;
}

namespace ferry::driver {

void setSelfMapBits(llvm::Module& host);
// Adds self maps to the `requires` entry that unified shared memory has given the file.
void requireSelfMaps(llvm::Module& host);

}  // namespace ferry::driver
