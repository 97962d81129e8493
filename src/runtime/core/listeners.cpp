// Where the runtime meets the listeners to its events.
#include "runtime/core/listeners.h"

#include <utility>

#include "runtime/core/export.h"
#include "runtime/core/fatal.h"
#include "runtime/core/inspect.h"
#include "runtime/core/runtime.h"
#include "runtime/events/checker_link.h"
#include "runtime/events/stream.h"
#include "runtime/listeners/listeners.h"
#include "runtime/listeners/ompt/callbacks.h"

namespace ferry::runtime {
namespace {

constexpr listeners::RuntimeQueries kQueries = {[] { return Runtime::get().deviceCount(); },
                                                mappingsOf};

void startDevices() {
  guarded([] {
    for (int number = 0; number < Runtime::get().deviceCount(); number++)
      Runtime::get().device(number);
  });
}

// The cpu device can always reach host memory, but stands for a discrete GPU when maps copy.
bool followsHostPointers(int number) {
  const Device& device = *Runtime::get().devices()[number];
  return device.setup().mode != mapping::MemoryMode::Copy ||
         (device.info().arch.isGpu() && device.info().reachesHostMemory());
}

}  // namespace

void installListeners() { listeners::install(kQueries); }

void connectOmptTool() {
  static constinit bool connected = false;
  if (!std::exchange(connected, true)) listeners::installOmpt(kQueries);
}

FERRY_EXPORT const events::CheckedRuntime* __ferry_attach_checker(events::Listener* listener) {
  static constexpr events::CheckedRuntime kRuntime = {startDevices, mappingsOf, followsHostPointers,
                                                      endProgram, &own_lock_gate};
  Pool::guardBlocks();
  events::subscribe(*listener);
  return &kRuntime;
}

// Both start the devices first, which installs the listeners and reads LIBOMPTARGET_INFO.
FERRY_EXPORT void __tgt_set_info_flag(uint32_t flags) {
  guarded([&] {
    Runtime::get().devices();
    listeners::setInfoFlags(flags);
  });
}

FERRY_EXPORT void ompx_dump_mapping_tables() {
  guarded([] {
    Runtime::get().devices();
    listeners::dumpMappingTables();
  });
}

}  // namespace ferry::runtime
