// The host threads that share a launch's teams with the thread that launched it.
#pragma once

#include <functional>

namespace ferry::backends::sim {

// Calls `work` here, and on up to `helpers` other threads that are free before this call of it
// returns. Waits for them all. `work` must not throw.
void runWithHelpers(unsigned helpers, const std::function<void()>& work);

}  // namespace ferry::backends::sim
