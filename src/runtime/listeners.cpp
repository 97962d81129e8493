// Where the runtime meets the listeners to its events.
#include "runtime/listeners.h"

#include "listeners/listeners.h"
#include "runtime/export.h"
#include "runtime/fatal.h"
#include "runtime/inspect.h"
#include "runtime/runtime.h"

namespace ferry::runtime {

void installListeners() {
  listeners::install({[] { return Runtime::get().deviceCount(); }, mappingsOf});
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
