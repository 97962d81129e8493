// The runtime's view of everything that listens to its events.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/events/events.h"

namespace ferry::listeners {

// What a listener may ask of the runtime, outside the events of a mapping change.
struct RuntimeQueries {
  int (*deviceCount)();
  std::vector<events::Mapping> (*mappings)(int device);
};

// Subscribes those that the environment asks for. Called once, before any device starts.
void install(const RuntimeQueries& runtime);

// __tgt_set_info_flag and ompx_dump_mapping_tables.
void setInfoFlags(uint32_t flags);
void dumpMappingTables();

}  // namespace ferry::listeners
