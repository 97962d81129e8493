#include "sanitizer/launch.h"

#include <algorithm>

#include "abi/offload.h"

namespace ferry::sanitizer {

const Block* Launch::blockWithBase(Address base) const {
  for (const events::Clause& clause : directive->clauses) {
    if (clause.type & abi::map::kLiteral) continue;
    const Mapping* mapping = deviceData().by_host[device].find(addressOf(clause.begin));
    if (mapping && mapping->onDevice({addressOf(clause.base)}).begin == base)
      return deviceData().blocks.find(mapping->device);
  }
  return nullptr;
}

bool Launch::isImplicitScalar(std::string_view name) const {
  return std::ranges::any_of(directive->clauses, [&](const events::Clause& clause) {
    return (clause.type & abi::map::kImplicit) && clause.variable.name() == name;
  });
}

}  // namespace ferry::sanitizer
