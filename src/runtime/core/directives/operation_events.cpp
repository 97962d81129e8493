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

void describeCopies(std::span<const mapping::Copy> left, hal::Direction direction,
                    std::vector<events::Copy>& copies) {
  bool sends = direction == hal::Direction::HostToDevice;
  for (size_t rows = 0; !left.empty(); left = left.subspan(rows)) {
    const mapping::Copy& first = left.front();
    rows = Staging::countRows(left);
    copies.push_back({.variable = {first.name},
                      .to = pointer(sends ? first.device : first.host),
                      .from = pointer(sends ? first.host : first.device),
                      .bytes = rows * first.bytes,
                      .direction = direction,
                      .rows = rows,
                      .pitch = rows > 1 ? static_cast<ptrdiff_t>(left[1].host - first.host) : 0});
  }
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
            .kernel = kernel,
            .queue = stream.number(),
            .stepwise = steps_wanted || device.info().synchronous};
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

// Makes the transfers that Stream::transfer would, in parts that can be timed.
void Operation::enqueueTraced(const mapping::Plan& plan) {
  if (event().stepwise) return enqueuePart(plan);
  mapping::Plan batch;
  for (const mapping::Copy& copy : plan.to_device) {
    if (Staging::batches(copy))
      batch.to_device.push_back(copy);
    else
      enqueuePart({.to_device = {copy}});
  }
  batch.pointers = plan.pointers;
  enqueuePart(batch);
  batch.clear();
  std::ranges::copy_if(plan.to_host, std::back_inserter(batch.to_host), Staging::batches);
  enqueuePart(batch);
  for (const mapping::Copy& copy : plan.to_host)
    if (!Staging::batches(copy)) enqueuePart({.to_host = {copy}});
}

void Operation::enqueuePart(const mapping::Plan& part) {
  std::vector<events::Copy>& copies = work.reported_copies;
  copies.clear();
  describeCopies(part.to_device, hal::Direction::HostToDevice, copies);
  for (const auto& [where, value] : part.pointers)
    copies.push_back({.variable = {where.name},
                      .to = pointer(where.device),
                      .from = &value,
                      .bytes = sizeof value,
                      .purpose = events::CopyPurpose::AttachPointer});
  describeCopies(part.to_host, hal::Direction::DeviceToHost, copies);
  tracedCopies(copies, [&] { stream.transfer(part); });
}

void Operation::reportRemovals() {
  for (const mapping::Entry& entry : work.plan.removed) {
    events::emit(&Listener::mappingChanged, event(), describeMapping(entry),
                 events::MappingChange::Removed);
    if (entry.origin == mapping::Origin::Allocated)
      events::emit(&Listener::freed, event(), describeAllocation(entry));
  }
}

void Operation::tracedCopies(std::span<const events::Copy> copies,
                             const std::function<void()>& enqueue_all) {
  if (copies.empty()) return;
  if (!event().stepwise) return stream.journal().addCopies(event(), copies, enqueue_all);
  for (const events::Copy& copy : copies)
    stream.journal().addCopies(event(), {&copy, 1}, [&] {
      for (size_t index = 0; index < copy.rows; index++) {
        events::Copy row = copy.row(index);
        stream.queue().copy(row.to, row.from, row.bytes, row.direction);
      }
    });
}

}  // namespace ferry::runtime
