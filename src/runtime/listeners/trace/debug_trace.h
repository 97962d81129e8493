#pragma once

namespace ferry::listeners {

// LIBOMPTARGET_DEBUG.
void installDebugTrace();

}  // namespace ferry::listeners
