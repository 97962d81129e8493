// The half of the repair of self maps that writes what the runtime reads: see self_maps.h.
#pragma once

namespace llvm {
class Module;
}

namespace ferry::driver {

void setSelfMapBits(llvm::Module& host);

}  // namespace ferry::driver
