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
      types.push_back(type & kBorrowedSelfBit ? (type & ~kBorrowedSelfBit) | abi::map::kSelf : type);
    }
    table.setInitializer(llvm::ConstantDataArray::get(host.getContext(), types));
  }
}

void requireSelfMaps(llvm::Module& host) {
  constexpr unsigned kDataField = 7;
  llvm::GlobalVariable* entry = host.getNamedGlobal(".offloading.entry..requires");
  if (!entry) return;
  auto* old_entry = llvm::cast<llvm::ConstantStruct>(entry->getInitializer());
  std::vector<llvm::Constant*> fields;
  for (unsigned i = 0; i < old_entry->getNumOperands(); i++)
    fields.push_back(old_entry->getOperand(i));
  const auto* data = llvm::cast<llvm::ConstantInt>(fields[kDataField]);
  fields[kDataField] =
      llvm::ConstantInt::get(data->getType(), data->getZExtValue() | abi::kRequiresSelfMaps);
  entry->setInitializer(llvm::ConstantStruct::get(old_entry->getType(), fields));
}

}  // namespace ferry::driver
