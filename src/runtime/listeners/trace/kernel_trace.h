#pragma once

namespace ferry::listeners {

// LIBOMPTARGET_KERNEL_TRACE.
void installKernelTrace();

}  // namespace ferry::listeners
