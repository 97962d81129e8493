#pragma once

namespace ferry::listeners {

// Writes the log that `ferry profile` reads, and the trace that LIBOMPTARGET_PROFILE names.
void installRecorder();

}  // namespace ferry::listeners
