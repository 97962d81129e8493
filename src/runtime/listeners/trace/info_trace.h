#pragma once

#include "runtime/listeners/listeners.h"

namespace ferry::listeners {

// LIBOMPTARGET_INFO.
void installInfoTrace(const RuntimeQueries& runtime);

}  // namespace ferry::listeners
