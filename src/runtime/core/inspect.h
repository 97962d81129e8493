// A view of the runtime's state, for traces and tools.
#pragma once

#include <vector>

#include "runtime/events/events.h"

namespace ferry::runtime {

// In order of host address. This locks the device's table, so a listener may call it only from
// directiveBegins, launchBegins, launchDone, directiveDone and directiveFailed.
std::vector<events::Mapping> mappingsOf(int device);

}  // namespace ferry::runtime
