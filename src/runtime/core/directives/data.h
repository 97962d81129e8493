// `target enter data`, `target exit data`, `target update`, and the two ends of `target data`.
#pragma once

#include "runtime/core/directives/operation.h"

namespace ferry::runtime {

void runDataDirective(events::DirectiveKind kind, Device& device, const CallSite& site,
                      const abi::Items& items);

}  // namespace ferry::runtime
