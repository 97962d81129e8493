#include "driver/fortran/repairs/self_map_bits.h"

#include "abi/offload.h"
#include "driver/fortran/repairs/self_maps.h"
#include "driver/map_types.h"

namespace ferry::driver {

void setSelfMapBits(llvm::Module& host) {
  rewriteMapTypes(host, [](std::span<uint64_t> types) {
    for (size_t i = 0; i < types.size(); i++) {
      uint64_t& type = types[i];
      if (type & kBorrowedSelfBit) type = (type & ~kBorrowedSelfBit) | abi::map::kSelf;
      // The entry before an array's data is the descriptor's pointer to it, and shares its flags.
      if (i > 0 && (type & abi::map::kSelf) && (type & abi::map::kPointerAndObject))
        types[i - 1] &= ~abi::map::kSelf;
    }
  });
}

}  // namespace ferry::driver
