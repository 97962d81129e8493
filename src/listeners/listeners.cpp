#include "listeners/listeners.h"

#include "listeners/ompt/callbacks.h"
#include "listeners/ranges.h"
#include "listeners/recorder.h"
#include "listeners/trace/debug_trace.h"
#include "listeners/trace/info_trace.h"
#include "listeners/trace/kernel_trace.h"

namespace ferry::listeners {

void install(const RuntimeQueries& runtime) {
  installDebugTrace();
  installInfoTrace(runtime);
  installKernelTrace();
  installRanges();
  installOmpt(runtime);
  installRecorder();
}

}  // namespace ferry::listeners
