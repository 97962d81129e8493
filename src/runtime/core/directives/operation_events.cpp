// What an Operation tells the listeners.
#include <atomic>

#include "runtime/core/directives/clauses.h"
#include "runtime/core/directives/fortran_items.h"
#include "runtime/core/directives/operation.h"

namespace ferry::runtime {
namespace {

using events::Listener;
using mapping::ChangeKind;
using mapping::pointer;

events::MappingChange describeChange(ChangeKind kind) {
  switch (kind) {
    case ChangeKind::Created: return events::MappingChange::Created;
    case ChangeKind::Found: return events::MappingChange::Found;
    case ChangeKind::Counted: return events::MappingChange::Counted;
    case ChangeKind::Released: return events::MappingChange::Released;
    case ChangeKind::Removed: return events::MappingChange::Removed;
    case ChangeKind::Absent: break;
  }
  return events::MappingChange::Absent;
}

events::Allocation describeAllocation(const mapping::Entry& entry) {
  return {{entry.name}, pointer(entry.begin), pointer(entry.device), entry.bytes()};
}

}  // namespace

events::Mapping describeMapping(const mapping::Entry& entry) {
  return {.variable = {entry.name},
          .host = pointer(entry.begin),
          .device = pointer(entry.device),
          .bytes = entry.bytes(),
          .count = entry.permanent() ? events::kInfiniteCount : entry.count,
          .hold_count = entry.hold_count};
}

void Operation::reportBeginning(const abi::Items& items, const abi::KernelInfo* kernel) {
  static std::atomic<uint64_t> last_id{0};
  work.reported_clauses.clear();
  if (std::any_of(items.types, items.types + items.count, isFortranStep)) {
    // The steps of a path would mean nothing to a listener.
    expandItems(items, kind_, work.clauses);
    for (const mapping::Clause& clause : work.clauses)
      if (!clause.has(abi::map::kAttach))
        work.reported_clauses.push_back({{clause.name},
                                         pointer(clause.base),
                                         pointer(clause.begin),
                                         static_cast<int64_t>(clause.bytes),
                                         clause.type & ~mapping::kOwnBits});
  } else {
    for (uint32_t index = 0; index < items.count; index++)
      work.reported_clauses.push_back({{items.names ? items.names[index] : nullptr},
                                       items.bases[index],
                                       items.begins[index],
                                       items.sizes[index],
                                       items.types[index]});
  }
  event_ = {.kind = kind_,
            .id = last_id.fetch_add(1, std::memory_order_relaxed) + 1,
            .device = device.number(),
            .nowait = site_.nowait,
            .place = site_.place(),
            .return_address = site_.return_address,
            .clauses = work.reported_clauses,
            .kernel = kernel};
  events::emit(&Listener::directiveBegins, event());
}

void Operation::reportChanges() {
  for (const auto& [entry, kind] : work.plan.changes) {
    if (kind == ChangeKind::Removed) continue;  // after its copies
    if (kind == ChangeKind::Created && entry.origin == mapping::Origin::Allocated)
      events::emit(&Listener::allocated, event(), describeAllocation(entry));
    events::emit(&Listener::mappingChanged, event(), describeMapping(entry), describeChange(kind));
  }
}

void Operation::reportCopies() {
  for (const mapping::Copy& copy : work.plan.to_device)
    tracedCopy({{copy.name}, pointer(copy.device), pointer(copy.host), copy.bytes});
  for (const auto& [where, value] : work.plan.pointers)
    tracedCopy({.variable = {where.name},
                .to = pointer(where.device),
                .from = &value,
                .bytes = sizeof value,
                .purpose = events::CopyPurpose::AttachPointer});
  for (const mapping::Copy& copy : work.plan.to_host)
    tracedCopy({{copy.name},
                pointer(copy.host),
                pointer(copy.device),
                copy.bytes,
                hal::Direction::DeviceToHost});
}

void Operation::reportRemovals() {
  for (const mapping::Entry& entry : work.plan.removed) {
    events::emit(&Listener::mappingChanged, event(), describeMapping(entry),
                 events::MappingChange::Removed);
    if (entry.origin == mapping::Origin::Allocated)
      events::emit(&Listener::freed, event(), describeAllocation(entry));
  }
}

void Operation::tracedCopy(events::Copy copy) {
  events::emit(&Listener::copyBegins, event(), copy);
  hal::Queue& queue = stream.queue();
  copy.time = queue.timed([&] { queue.copy(copy.to, copy.from, copy.bytes, copy.direction); });
  events::emit(&Listener::copyDone, event(), copy);
}

}  // namespace ferry::runtime
