// Calls through a pointer that may have come from the host: declare target indirect.
#include "device/openmp/host_variables.h"

namespace ferry::devicert {

// Any other pointer is a device function's already.
extern "C" [[gnu::noinline]] void* __ferry_device_function(void* function) {
  const abi::IndirectTable& table = flat(__ferry_indirect_functions);
  auto address = reinterpret_cast<uintptr_t>(function);
  uint64_t low = 0;
  uint64_t high = table.count;
  while (low < high) {
    uint64_t middle = (low + high) / 2;
    abi::IndirectFunction entry = table.functions[middle];
    if (entry.host == address) return reinterpret_cast<void*>(entry.device);
    if (entry.host < address)
      low = middle + 1;
    else
      high = middle;
  }
  return function;
}

}  // namespace ferry::devicert
