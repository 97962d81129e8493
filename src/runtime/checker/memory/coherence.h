// What each write, copy, map and unmap does to the states of shadow.h.
#pragma once

#include "runtime/checker/memory/device_data.h"

namespace ferry::checker {

void addBlock(const std::shared_ptr<Block>& block, uint8_t state);
void freeBlock(Address begin, const SourceLocation& where);

void addMapping(const std::shared_ptr<Mapping>& mapping);
void removeMapping(int device, Address host);

void writeOnHost(Range range, const Site* site);
void writeOnDevice(Range range, const Site* site);

// A copy between the two sides of a mapping. One that is `deliberate` (an update, or `always`)
// makes what it copies the current value; any other carries staleness along.
void copyToDevice(Mapping& mapping, Range on_host, bool deliberate);
void copyToHost(Mapping& mapping, Range on_host, bool deliberate);
// A copy between any two places, as by omp_target_memcpy.
void copyAnywhere(Range to, Address from, bool to_host);

// Called when a kernel or a copy is over. `quiet` says that no other kernel can be running.
void settle(bool quiet = false);

// Code that is not instrumented was handed this pointer, and may have written anything after it.
void forgive(Address pointer);
// The same for bytes that such code is known to have written.
void forgiveHostBytes(Range range);

// The memory starts or ends a life as an object.
void forgetHostMemory(Range range);

}  // namespace ferry::checker
