#include "compiler/driver/map_types.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include <vector>

namespace ferry::driver {

void rewriteMapTypes(llvm::Module& host, const std::function<void(std::span<uint64_t>)>& rewrite) {
  for (llvm::GlobalVariable& table : host.globals()) {
    if (!table.getName().starts_with(".offload_maptypes")) continue;
    const auto* old_types = llvm::dyn_cast<llvm::ConstantDataArray>(table.getInitializer());
    if (!old_types) continue;
    std::vector<uint64_t> types(old_types->getNumElements());
    for (size_t index = 0; index < types.size(); index++)
      types[index] = old_types->getElementAsInteger(index);
    rewrite(types);
    table.setInitializer(llvm::ConstantDataArray::get(host.getContext(), types));
  }
}

}  // namespace ferry::driver
