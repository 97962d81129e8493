#include "driver/fortran/repairs/member_parameters.h"

#include "abi/offload.h"
#include "driver/map_types.h"

namespace ferry::driver {

void repairMemberParameters(llvm::Module& host) {
  rewriteMapTypes(host, [](std::span<uint64_t> types) {
    for (uint64_t& type : types)
      if (type & abi::map::kMemberOf) type &= ~abi::map::kKernelParameter;
  });
}

}  // namespace ferry::driver
