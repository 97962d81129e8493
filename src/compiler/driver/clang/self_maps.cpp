#include "compiler/driver/clang/self_maps.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>

#include "abi/offload.h"
#include "support/text.h"

namespace ferry::driver {

bool loadPlugin(Job& job, const Session& session, const std::filesystem::path& marker_file) {
  job.add({"-load", session.toolchain.resource_dir / "libferry-clang-plugin.so"});
  if (parseInteger(job.valueJoinedTo("-fopenmp-version=").value_or("")) < 60) return false;
  if (!marker_file.empty()) job.add({"-plugin-arg-ferry", marker_file});
  return true;
}

void revealSelfMaps(llvm::Module& host) {
  using namespace abi::map;
  constexpr uint64_t kDisguise = kClose | kDelete;
  // The disguise lost the direction. With one copy of the data, values move both ways anyway.
  constexpr uint64_t kRevealed = kSelf | kTo | kFrom;
  for (llvm::GlobalVariable& table : host.globals()) {
    if (!table.getName().starts_with(".offload_maptypes")) continue;
    const auto* old_types = llvm::dyn_cast<llvm::ConstantDataArray>(table.getInitializer());
    if (!old_types) continue;
    std::vector<uint64_t> types(old_types->getNumElements());
    for (auto [index, type] : llvm::enumerate(types)) {
      type = old_types->getElementAsInteger(index);
      if ((type & kDisguise) == kDisguise) type = (type & ~kDisguise) | kRevealed;
    }
    table.setInitializer(llvm::ConstantDataArray::get(host.getContext(), types));
  }
}

}  // namespace ferry::driver
