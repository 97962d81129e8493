#pragma once

#include "runtime/listeners/listeners.h"

namespace ferry::listeners {

// Connects to the OMPT tool that libomp has started, if there is one.
void installOmpt(const RuntimeQueries& runtime);

}  // namespace ferry::listeners
