#include "runtime/core/inspect.h"

#include "runtime/core/directives/operation.h"
#include "runtime/core/runtime.h"

namespace ferry::runtime {

std::vector<events::Mapping> mappingsOf(int device) {
  std::vector<events::Mapping> mappings;
  Runtime::get().devices()[device]->data()->table.forEach(
      [&](const mapping::Entry& entry) { mappings.push_back(describeMapping(entry)); });
  return mappings;
}

}  // namespace ferry::runtime
