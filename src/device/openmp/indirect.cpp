// Calls through a pointer that may have come from the host, or from another binary's kernel.
#include "device/openmp/failure.h"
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

extern "C" [[gnu::noinline]] void* __ferry_host_address(void* pointer) {
  const abi::IndirectTable& table = flat(__ferry_indirect_functions);
  for (uint64_t index = 0; index < table.count; index++)
    if (table.functions[index].device == reinterpret_cast<uintptr_t>(pointer))
      return reinterpret_cast<void*>(table.functions[index].host);
  return pointer;
}

// See compiler/passes/gpu/libraries/number_functions.cpp.
extern "C" [[noreturn, gnu::noinline, gnu::cold]] void __ferry_unknown_function() {
  fail(
      "a call through a pointer, or a virtual call, names no function of this binary or of a "
      "library on its link line; link the function into one of those, and if its address is from "
      "the host, mark it 'declare target indirect'");
}

}  // namespace ferry::devicert
