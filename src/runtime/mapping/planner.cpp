// The front ends describe one clause with several items: a structure's span and then its members,
// a Fortran descriptor and then its data, each component that a mapper names. OpenMP's own rule
// makes sense of them all: a directive changes a mapping's count at most once, however many of its
// items lie in that mapping. An item is then copied in if this directive created its mapping, and
// copied back if this directive drops the last reference.
//
// Entry takes two passes. The first maps storage. The second looks up pointers and attaches them,
// so that they see all that the directive maps, in whatever order it was written.
#include "runtime/mapping/planner.h"

#include <algorithm>
#include <cstring>
#include <limits>
#include <string_view>

#include "runtime/mapping/fortran_array.h"

namespace ferry::mapping {
namespace {

using namespace abi::map;
using Reason = Refusal::Reason;

// A count that gets here stays here.
constexpr uint32_t kSaturated = std::numeric_limits<uint32_t>::max();

Address loadPointer(Address where) {
  Address value = 0;
  std::memcpy(&value, reinterpret_cast<const void*>(where), sizeof value);
  return value;
}

// An absent optional argument has a size and no address.
bool hasExtent(const Clause& clause) { return clause.bytes != 0 && clause.begin != 0; }

bool isMember(const Clause& clause) {
  return clause.has(kMemberOf) && !clause.has(kPointerAndObject);
}

Address hostBase(const Clause& clause) {
  if (clause.isLambdaCapture()) return clause.begin;
  return clause.has(kPointerAndObject | kAttach) ? loadPointer(clause.base) : clause.base;
}

// A span that starts inside a structure keeps its offset, so that later members stay aligned.
size_t leadingPadding(std::span<const Clause> clauses, size_t index) {
  const Clause& clause = clauses[index];
  bool spans_members = !clause.has(kPointerAndObject) && index + 1 < clauses.size() &&
                       clauses[index + 1].has(kMemberOf);
  return spans_members || clause.has(kSpansOthers) ? (clause.begin - clause.base) % kBlockAlignment
                                                   : 0;
}

void note(Plan& plan, const Entry& entry, ChangeKind kind) {
  if (plan.record_changes) [[unlikely]]
    plan.changes.push_back({entry, kind});
}

void noteAbsent(Plan& plan, const Clause& clause) {
  if (plan.record_changes) [[unlikely]]
    note(plan, {.begin = clause.begin, .end = clause.begin + clause.bytes, .name = clause.name},
         ChangeKind::Absent);
}

Copy copyOf(const Entry& entry, Address host, size_t bytes, const char* name) {
  return {host,
          entry.translate(host),
          bytes,
          name ? name : entry.name,
          entry.device,
          entry.bytes(),
          entry.origin == Origin::Allocated};
}

}  // namespace

void Planner::enter(std::span<Clause> clauses, Construct construct, Plan& plan) {
  plan.clear();
  directive_ = table_.newDirective();
  auto maps_extent = [](const Clause& clause) { return clause.mapsStorage() && hasExtent(clause); };

  for (size_t index = 0; index < clauses.size(); index++) {
    Clause& clause = clauses[index];
    if (!maps_extent(clause)) continue;
    plan.holds_storage = true;
    clause.translated = hostBase(clause);
    Entry* entry = findOrCreate(clauses, index, plan);
    if (!entry) continue;
    acquire(*entry, clause, plan);
    clause.translated = entry->translate(clause.translated);
    if (clause.has(kTo) && (clause.has(kAlways) || isFresh(*entry)))
      copy(*entry, clause, plan.to_device, plan);
  }

  for (Clause& clause : clauses) {
    if (!maps_extent(clause))
      resolve(clause, construct, plan);
    else if (clause.has(kPointerAndObject))
      attach(clause, nullptr, plan);
  }
}

void Planner::exit(std::span<const Clause> clauses, Construct construct, Plan& plan) {
  plan.clear();
  directive_ = table_.newDirective();
  plan.gave_up_references = true;
  plan.entry_of_clause.clear();
  bool last_reference = false;
  for (const Clause& clause : clauses) {
    bool counts = clause.mapsStorage() && (hasExtent(clause) || construct == Construct::Data);
    Entry* entry = counts ? findExisting(clause, plan) : nullptr;
    if (counts && !entry && construct == Construct::Data) requirePresence(clause);
    plan.entry_of_clause.push_back(entry);
    if (!entry) continue;
    release(*entry, clause, plan);
    last_reference |= entry->unreferenced();
  }

  for (size_t index = 0; index < clauses.size(); index++) {
    const Clause& clause = clauses[index];
    const Entry* entry = plan.entry_of_clause[index];
    if (entry && clause.has(kFrom) && (clause.has(kAlways) || entry->unreferenced()))
      copy(*entry, clause, plan.to_host, plan);
  }

  if (!last_reference) return;
  for (Entry* entry : plan.entry_of_clause) {
    if (!entry || entry->bytes() == 0 || !entry->unreferenced()) continue;
    note(plan, *entry, ChangeKind::Removed);
    plan.removed.push_back(*entry);
    table_.erase(*entry);
  }
}

void Planner::foreseeExit(std::span<const Clause> clauses, Plan& plan) {
  plan.clear();
  plan.gave_up_references = true;
  for (const Clause& clause : clauses) {
    if (!clause.has(kFrom) || !clause.mapsStorage() || !hasExtent(clause)) continue;
    const Entry* entry = findExisting(clause, plan);
    if (entry && (clause.has(kAlways) || isFresh(*entry))) copy(*entry, clause, plan.to_host, plan);
  }
}

void Planner::update(std::span<const Clause> clauses, Plan& plan) {
  plan.clear();
  directive_ = table_.newDirective();
  for (const Clause& clause : clauses) {
    if (clause.has(kDescriptor) && clause.has(kTo)) attachDescriptor(clause, plan);
    if (!clause.mapsStorage() || !clause.has(kTo | kFrom | kPresent)) continue;
    Entry* entry = findExisting(clause, plan);
    if (!entry) {
      requirePresence(clause);
      continue;
    }
    note(plan, *entry, ChangeKind::Found);
    if (clause.has(kTo)) copy(*entry, clause, plan.to_device, plan);
    if (clause.has(kFrom)) copy(*entry, clause, plan.to_host, plan);
  }
}

// Null when the item is used where it is, with no entry.
Entry* Planner::findOrCreate(std::span<Clause> clauses, size_t index, Plan& plan) {
  const Clause& clause = clauses[index];
  Entry* entry = table_.overlapping(clause.begin, clause.bytes);
  if (!entry) {
    requirePresence(clause);
    // The rest of a structure of which only a part is present.
    if (isMember(clause) && clause.has(kImplicit)) return nullptr;
    return create(clauses, index, plan);
  }
  bool self =
      clause.has(kSelf) || (mode_ == MemoryMode::SelfMaps && entry->origin != Origin::Declared);
  if (self && !entry->inPlace()) throw Refusal{Reason::SelfMapHasCopy, clause, *entry};
  if (entry->contains(clause.begin, clause.bytes) || clause.has(kImplicit)) return entry;
  if (entry->inPlace() && mode_ != MemoryMode::Copy) return nullptr;
  throw Refusal{Reason::Overlaps, clause, *entry};
}

Entry* Planner::create(std::span<Clause> clauses, size_t index, Plan& plan) {
  const Clause& clause = clauses[index];
  Entry entry{.begin = clause.begin,
              .end = clause.begin + clause.bytes,
              .base = clause.translated,
              .device = clause.begin,
              .name = clause.name,
              .counted_by = directive_,
              .origin = Origin::InPlace,
              .fresh = true};
  (clause.has(kHold) ? entry.hold_count : entry.count) = 1;

  bool self = clause.has(kSelf) || mode_ == MemoryMode::SelfMaps;
  if (self && !reaches_host_) throw Refusal{Reason::SelfMapUnreachable, clause};
  if (!self && (mode_ == MemoryMode::Copy || clause.has(kClose))) {
    size_t padding = leadingPadding(clauses, index);
    Address block = storage_.allocate(clause.bytes + padding);
    if (block == 0) throw Refusal{Reason::OutOfMemory, clause};
    entry.device = block + padding;
    entry.origin = Origin::Allocated;
  }
  plan.created.push_back(entry);
  note(plan, entry, ChangeKind::Created);
  return &table_.insert(entry);
}

// For directives that create nothing.
Entry* Planner::findExisting(const Clause& clause, Plan& plan) {
  if (clause.begin == 0) return nullptr;
  Entry* entry = clause.bytes == 0 ? table_.matching(clause.begin)
                                   : table_.overlapping(clause.begin, clause.bytes);
  if (!entry) {
    noteAbsent(plan, clause);
    return nullptr;
  }
  if (clause.bytes == 0 || entry->contains(clause.begin, clause.bytes) || clause.has(kImplicit))
    return entry;
  // Passing over it is harmless unless data would be lost.
  if (entry->inPlace() || !clause.has(kTo | kFrom)) return nullptr;
  throw Refusal{Reason::Overlaps, clause, *entry};
}

void Planner::requirePresence(const Clause& clause) const {
  if (clause.has(kPresent) && !isUnified(mode_) && clause.begin != 0)
    throw Refusal{Reason::NotPresent, clause};
}

void Planner::acquire(Entry& entry, const Clause& clause, Plan& plan) {
  if (entry.counted_by == directive_ || clause.has(kUncounted)) return;
  entry.counted_by = directive_;
  entry.fresh = false;
  uint32_t& count = clause.has(kHold) ? entry.hold_count : entry.count;
  if (entry.permanent() && !clause.has(kHold)) return note(plan, entry, ChangeKind::Found);
  count += count != kSaturated;
  note(plan, entry, ChangeKind::Counted);
}

void Planner::release(Entry& entry, const Clause& clause, Plan& plan) {
  if (clause.has(kUncounted)) return;
  bool first = entry.counted_by != directive_;
  entry.counted_by = directive_;
  entry.fresh = false;
  uint32_t& count = clause.has(kHold) ? entry.hold_count : entry.count;
  uint32_t before = count;
  if (clause.has(kDelete))
    count = 0;
  else if (first && count != 0 && count != kSaturated)
    count--;
  if (count != before || first)
    note(plan, entry, count != before ? ChangeKind::Released : ChangeKind::Found);
}

// Translates an item that maps no bytes. With no match it keeps its host value.
void Planner::resolve(Clause& clause, Construct construct, Plan& plan) {
  if (clause.has(kLiteral | kPrivate) && !clause.has(kAttach) && !clause.isLambdaCapture()) {
    clause.translated = clause.base;
    return;
  }
  bool attaches_only = clause.has(kAttach) && !clause.has(kPrivate);
  if (attaches_only && clause.has(kDescriptor)) return attachDescriptor(clause, plan);
  if (attaches_only && plan.created.empty() && !clause.has(kAlways)) return;
  // Most such pointers are local variables, which may be gone when a deferred directive runs.
  if (attaches_only && !table_.overlapping(clause.base, sizeof(Address))) return;

  Entry* entry = nullptr;
  if (clause.begin != 0) {
    bool by_extent = clause.bytes != 0 && !clause.has(kAttach);
    entry =
        by_extent ? table_.overlapping(clause.begin, clause.bytes) : table_.matching(clause.begin);
  }
  clause.translated = entry ? entry->translate(hostBase(clause)) : hostBase(clause);
  // Where the host's descriptor will do, what the kernel writes to it is seen on the host.
  if (clause.has(kDescriptor) && !clause.has(kLiteral) && isUnified(mode_) &&
      clause.translated == hostBase(clause)) {
    clause.makeLiteral();
    clause.translated = clause.base;
  }

  if (clause.mapsStorage() && clause.begin != 0) {
    if (!entry) {
      requirePresence(clause);
      noteAbsent(plan, clause);
    } else if (construct == Construct::Data) {
      acquire(*entry, clause, plan);
    } else if (!isMember(clause)) {
      note(plan, *entry, ChangeKind::Found);
    }
  }
  if (attaches_only || (clause.has(kPointerAndObject) && (entry || !clause.isLambdaCapture())))
    attach(clause, entry, plan);
}

// Points the device's copy of the pointer at the item's base to `clause.translated`.
void Planner::attach(const Clause& clause, const Entry* pointee, Plan& plan) {
  Entry* holder = table_.overlapping(clause.base, sizeof(Address));
  if (!holder || holder->inPlace() || !holder->contains(clause.base, sizeof(Address))) return;
  if (clause.has(kAttach)) {
    bool either_is_new = isFresh(*holder) || (pointee && isFresh(*pointee));
    if (!pointee || !(either_is_new || clause.has(kAlways))) return;
    // The bounds that follow the address in a descriptor go with it.
    if (clause.bytes > sizeof(Address))
      copy(*holder,
           {.begin = clause.base + sizeof(Address), .bytes = clause.bytes - sizeof(Address)},
           plan.to_device, plan);
  }
  bool changed = table_.attach(*holder, clause.base, clause.translated);
  // A kernel may have written to the pointer since it was last given this value.
  if (!changed && !clause.has(kAttach)) return;
  plan.pointers.push_back(
      {copyOf(*holder, clause.base, sizeof(Address), clause.name), clause.translated});
  plan.copied_bytes += sizeof(Address);
}

// Gives the device's copy of a descriptor the host's bounds, and the address of the device's data.
void Planner::attachDescriptor(const Clause& clause, Plan& plan) {
  Entry* holder = table_.overlapping(clause.base, clause.bytes);
  if (!holder || holder->inPlace() || !holder->contains(clause.base, clause.bytes)) return;
  const Entry* pointee = clause.begin != 0 ? table_.matching(clause.begin) : nullptr;
  bool is_copied = clause.has(kWithHolder) && isFresh(*holder);
  if (!pointee && (is_copied || (clause.has(kIfPresent) && !table_.isAttached(clause.base))))
    return;
  // The host has given it no target so far, and device code may have.
  if (holder->origin == Origin::Declared && clause.begin == 0 && !table_.isAttached(clause.base))
    return;

  Address data = pointee ? pointee->translate(hostBase(clause)) : hostBase(clause);
  Copy rest = copyOf(*holder, clause.base + sizeof data, clause.bytes - sizeof data, clause.name);
  size_t digest =
      std::hash<std::string_view>()({static_cast<char*>(pointer(rest.host)), rest.bytes});
  if (!table_.attach(*holder, clause.base, digest ^ data, clause.bytes)) return;
  if (!is_copied) plan.to_device.push_back(rest);
  plan.pointers.push_back({copyOf(*holder, clause.base, sizeof data, clause.name), data});
  plan.copied_bytes += is_copied ? sizeof data : clause.bytes;
}

// Attached pointers keep their own value on each side, so copies go around them.
void Planner::copy(const Entry& entry, const Clause& clause, std::vector<Copy>& copies,
                   Plan& plan) {
  if (entry.inPlace()) return;
  auto add = [&](Address part, size_t bytes) {
    // A mapper names a whole structure twice.
    if (!copies.empty() && copies.back().host == part && copies.back().bytes == bytes) return;
    copies.push_back(copyOf(entry, part, bytes, clause.name));
    plan.copied_bytes += bytes;
  };
  auto add_run = [&](Address begin, Address end) {
    table_.forEachUnattachedPart(entry, std::max(begin, entry.begin), std::min(end, entry.end),
                                 add);
  };
  // Nothing on the device can be lost by filling the gaps of a new mapping too.
  if (clause.elements == 0 || (&copies == &plan.to_device && isFresh(entry)))
    return add_run(clause.begin, clause.begin + clause.bytes);
  clause.array->forEachRun(clause.first_element, clause.elements, add_run);
}

}  // namespace ferry::mapping
