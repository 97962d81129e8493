#include "runtime/listeners/listeners.h"

#include "runtime/listeners/ranges.h"
#include "runtime/listeners/recorder.h"
#include "runtime/listeners/trace/debug_trace.h"
#include "runtime/listeners/trace/info_trace.h"
#include "runtime/listeners/trace/kernel_trace.h"

namespace ferry::listeners {

void install(const RuntimeQueries& runtime) {
  installDebugTrace();
  installInfoTrace(runtime);
  installKernelTrace();
  installRanges();
  installRecorder();
}

}  // namespace ferry::listeners
