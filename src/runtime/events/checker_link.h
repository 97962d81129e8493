// How the checker's library, which only some programs load, joins the runtime's event stream.
#pragma once

#include <vector>

#include "runtime/events/events.h"
#include "support/fork_gate.h"

namespace ferry::events {

struct CheckedRuntime {
  void (*startDevices)();
  std::vector<Mapping> (*mappings)(int device);
  // Whether the device's memory mode lets a kernel follow a host pointer.
  bool (*followsHostPointers)(int device);
  void (*endProgram)(int status);
  ForkGate* lock_gate;
};

}  // namespace ferry::events

// Also makes the runtime leave gaps between device allocations, and put off reusing them.
extern "C" [[gnu::visibility("default")]] const ferry::events::CheckedRuntime*
__ferry_attach_checker(ferry::events::Listener* listener);
