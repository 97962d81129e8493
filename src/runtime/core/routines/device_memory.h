// Device memory that the program manages itself. A null Device is the host.
#pragma once

#include <cstddef>

#include "runtime/core/directives/operation.h"

namespace ferry::runtime {

// Null when memory is exhausted.
void* allocateOn(Device* device, size_t bytes, hal::MemoryKind kind, const CallSite& site);
void releaseOn(Device* device, void* block, const CallSite& site);
void fillOn(Device* device, void* begin, uint8_t value, size_t bytes, const CallSite& site);

// These two return false when OpenMP says that the routine fails.
bool associate(Device& device, const void* host, const void* block, size_t bytes,
               const CallSite& site);
bool disassociate(Device& device, const void* host, const CallSite& site);

void pin(Device& device, void* host, size_t bytes);
void unpin(Device& device, void* host);

// Gives the driver the memory that the pool holds and, if `mappings_too`, that of all mappings.
void relinquish(Device& device, bool mappings_too);

// Null when the byte at `host` is not mapped.
void* mappedAddress(Device& device, const void* host);

}  // namespace ferry::runtime
