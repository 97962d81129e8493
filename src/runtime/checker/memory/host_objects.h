// The variables and heap blocks that instrumented host code has made. They tell a host pointer from
// any other, bound a `map`, and say when an address starts a new life.
#pragma once

#include <optional>

#include "runtime/checker/types.h"

namespace ferry::checker {

struct HostObject {
  Range range;
  const Site* site = nullptr;  // where it was declared or allocated
};

void addGlobal(const HostObject& global);
void addHeapBlock(const HostObject& block);
// For any pointer that is about to be freed, whoever allocated it.
void removeHeapBlock(void* block);

// A function's locals are dropped by giving leaveFrame what enterFrame returned.
size_t enterFrame();
void addLocal(const HostObject& local);
void leaveFrame(size_t mark);

// Finds only the calling thread's locals.
std::optional<HostObject> hostObjectAt(Address address);

// Any thread's. `launcher_frame` bounds what is the host's on a stack that a kernel is running on.
bool isHostMemory(Address address, Address launcher_frame);

}  // namespace ferry::checker
