#include "runtime/core/directives/private_arguments.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace ferry::runtime {
namespace {

using namespace abi::map;
using mapping::Address;
using mapping::Clause;

bool isPrivate(const Clause& clause) { return clause.has(kPrivate) && !clause.has(kLiteral); }

// A private pointer or descriptor lies at the clause's base; its begin is what that points to.
Address hostAddress(const Clause& clause) {
  return clause.has(kAttach) ? clause.base : clause.begin;
}

// The type is not known, but its alignment divides the size.
size_t alignedOffset(size_t offset, const Clause& clause) {
  size_t alignment = size_t{1} << std::countr_zero(clause.bytes | mapping::kBlockAlignment);
  alignment = std::max(alignment, alignof(std::max_align_t));
  return (offset + alignment - 1) / alignment * alignment;
}

// The pointers that lie inside private copies, by their place.
std::vector<const Clause*> innerPointers(std::span<const Clause> clauses) {
  std::vector<const Clause*> pointers;
  for (const Clause& clause : clauses)
    if (clause.isLambdaCapture() || clause.isPrivateData()) pointers.push_back(&clause);
  std::ranges::sort(pointers, {}, &Clause::base);
  return pointers;
}

void copyValue(const Clause& clause, std::span<const Clause* const> pointers, std::byte* value) {
  Address host = hostAddress(clause);
  std::memcpy(value, reinterpret_cast<const void*>(host), clause.bytes);
  if (clause.has(kAttach)) std::memcpy(value, &clause.translated, sizeof(Address));
  for (auto next = std::ranges::lower_bound(pointers, host, {}, &Clause::base);
       next != pointers.end() && (*next)->base - host < clause.bytes; ++next)
    std::memcpy(value + ((*next)->base - host), &(*next)->translated, sizeof(Address));
}

// What the kernel's parameter, or the private descriptor, has on the host.
Address hostBase(const Clause& clause) {
  return clause.isPrivateData() ? *static_cast<Address*>(mapping::pointer(clause.base))
                                : clause.base;
}

// Calls visit(clause, its offset in the block).
template <typename Visit>
void forEachPrivate(std::span<Clause> clauses, Visit visit) {
  size_t offset = 0;
  for (Clause& clause : clauses) {
    if (!isPrivate(clause)) continue;
    offset = alignedOffset(offset, clause);
    visit(clause, offset);
    offset += std::max<size_t>(clause.bytes, 1);
  }
}

bool hasValue(const Clause& clause) {
  return clause.has(kTo | kAttach) && hostAddress(clause) != 0;
}

events::Allocation describePrivate(const Clause& clause, Address device) {
  return {{clause.name},
          reinterpret_cast<void*>(hostAddress(clause)),
          reinterpret_cast<void*>(device),
          clause.bytes};
}

void sendTraced(Operation& operation, Address block, const std::function<void()>& send) {
  std::vector<events::Copy>& copies = operation.work.reported_copies;
  copies.clear();
  forEachPrivate(operation.work.clauses, [&](const Clause& clause, size_t offset) {
    events::emit(&events::Listener::allocated, operation.event(),
                 describePrivate(clause, block + offset));
    if (!hasValue(clause)) return;
    events::Copy copy{.variable = {clause.name},
                      .to = mapping::pointer(block + offset),
                      .from = operation.work.private_values.data() + offset,
                      .bytes = clause.bytes,
                      .purpose = events::CopyPurpose::Firstprivate};
    copies.push_back(copy);
    if (!clause.has(mapping::kDescriptor)) return;
    // Listeners have to know that the kernel can reach what its first word points to.
    copy.bytes = sizeof(Address);
    copy.purpose = events::CopyPurpose::AttachPointer;
    copies.push_back(copy);
  });
  operation.tracedCopies(copies, send);
}

}  // namespace

void PrivateArguments::place(Operation& operation, LockedData& data) {
  std::span<Clause> clauses = operation.work.clauses;
  const Clause* largest = nullptr;
  forEachPrivate(clauses, [&](const Clause& clause, size_t offset) {
    bytes_ = offset + std::max<size_t>(clause.bytes, 1);
    if (!largest || clause.bytes > largest->bytes) largest = &clause;
  });
  if (!largest) return;
  block_ = data->pool.allocate(bytes_);
  if (block_ == 0) throw mapping::Refusal{mapping::Refusal::Reason::OutOfMemory, *largest};

  auto translate = [&](Clause& clause, size_t offset) {
    Address host = hostAddress(clause);
    clause.translated = host == 0 ? 0 : block_ + offset + (hostBase(clause) - host);
  };
  // A descriptor comes before its data, and needs that address.
  forEachPrivate(clauses, [&](Clause& clause, size_t offset) {
    if (clause.isPrivateData()) translate(clause, offset);
  });
  std::vector<std::byte>& values = operation.work.private_values;
  values.clear();
  std::vector<const Clause*> pointers = innerPointers(clauses);
  forEachPrivate(clauses, [&](Clause& clause, size_t offset) {
    if (hasValue(clause)) {
      values.resize(offset + clause.bytes);
      copyValue(clause, pointers, values.data() + offset);
    }
    translate(clause, offset);
  });
  auto send = [&] { operation.stream.send(block_, values.data(), values.size()); };
  if (operation.traced)
    sendTraced(operation, block_, send);
  else if (!values.empty())
    send();
}

void PrivateArguments::reportRelease(Operation& operation) const {
  forEachPrivate(operation.work.clauses, [&](const Clause& clause, size_t offset) {
    events::emit(&events::Listener::freed, operation.event(),
                 describePrivate(clause, block_ + offset));
  });
}

}  // namespace ferry::runtime
