#include "runtime/core/directives/operation.h"

namespace ferry::runtime {
namespace {

// Copying this much takes about as long as handing the lock to another thread.
constexpr size_t kMostBytesCopiedUnderLock = 32 << 10;

}  // namespace

SourceLocation CallSite::location() const {
  events::Place where = place();
  return {std::string(where.file()), where.line(), where.column()};
}

void Operation::carryOutSteps(LockedData& data) {
  const mapping::Plan& plan = work.plan;
  prepareEntries();
  if (plan.copied_bytes > (device.info().synchronous ? kMostBytesCopiedUnderLock : 0)) {
    Flight flight(std::move(data), plan);
    transfer();
    data = flight.land();
  } else if (plan.copied_bytes != 0) {
    transfer();
  }
  if (traced) reportRemovals();
  freeRemoved(data);
}

void Operation::transfer() {
  // A kernel of the same chain may be writing to host memory that is about to be read.
  if (stream.hasKernelsQueued()) stream.finish();
  enqueue(work.plan);
  stream.finish();
}

void Operation::prepareEntries() {
  if (traced) reportChanges();
  const DeviceSetup& setup = device.setup();
  if (setup.mode == mapping::MemoryMode::Copy) return;
  for (const mapping::Entry& entry : work.plan.created) {
    if (!entry.inPlace()) continue;
    void* host = reinterpret_cast<void*>(entry.begin);
    if (mapping::isUnified(setup.mode))
      device.hal().allocator().prepareUnifiedMap(host, entry.bytes());
    if (setup.prefault) device.hal().allocator().prefault(host, entry.bytes());
  }
}

void Operation::freeRemoved(LockedData& data) {
  for (const mapping::Entry& entry : work.plan.removed)
    if (entry.origin == mapping::Origin::Allocated)
      data->pool.release(mapping::blockAddress(entry), mapping::blockBytes(entry));
}

}  // namespace ferry::runtime
