#include "driver/fortran/repairs/self_map_bits.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "abi/offload.h"
#include "driver/fortran/repairs/self_maps.h"

namespace ferry::driver {

void setSelfMapBits(llvm::Module& host) {
  for (llvm::GlobalVariable& table : host.globals()) {
    if (!table.getName().starts_with(".offload_maptypes")) continue;
    const auto* old_types = llvm::dyn_cast<llvm::ConstantDataArray>(table.getInitializer());
    if (!old_types) continue;
    std::vector<uint64_t> types;
    for (uint64_t i = 0; i < old_types->getNumElements(); i++) {
      uint64_t type = old_types->getElementAsInteger(i);
      if (type & kBorrowedSelfBit) type = (type & ~kBorrowedSelfBit) | abi::map::kSelf;
      // The entry before an array's data is the descriptor's pointer to it, and shares its flags.
      if (i > 0 && (type & abi::map::kSelf) && (type & abi::map::kPointerAndObject))
        types.back() &= ~abi::map::kSelf;
      types.push_back(type);
    }
    table.setInitializer(llvm::ConstantDataArray::get(host.getContext(), types));
  }
}

}  // namespace ferry::driver
