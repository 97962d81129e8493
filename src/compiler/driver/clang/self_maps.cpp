#include "compiler/driver/clang/self_maps.h"

#include "abi/offload.h"
#include "compiler/driver/map_types.h"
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
  rewriteMapTypes(host, [](std::span<uint64_t> types) {
    for (uint64_t& type : types)
      if ((type & kDisguise) == kDisguise) type = (type & ~kDisguise) | kRevealed;
  });
}

}  // namespace ferry::driver
