#include "runtime/core/directives/clauses.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <span>

#include "runtime/core/directives/fortran_items.h"
#include "runtime/core/directives/strided.h"
#include "runtime/events/events.h"
#include "runtime/mapping/fortran_array.h"
#include "support/error.h"

namespace ferry::runtime {
namespace {

using namespace abi::map;
using mapping::Address;
using mapping::Clause;

// Some members of a struct are mapped inside one item that only allocates them. Clang 22 sizes that
// by the outermost members alone, so of `s.in.a, s.in.b` it leaves the second outside.
class MemberSpans {
 public:
  void coverLast(std::vector<Clause>& clauses) {
    const Clause& last = clauses.back();
    if (!last.mapsStorage() || last.has(kPointerAndObject) || last.bytes == 0) return;
    if (span_ && last.has(kMemberOf) && clauses[*span_].base == last.base) {
      Clause& span = clauses[*span_];
      Address end = std::max(span.begin + span.bytes, last.begin + last.bytes);
      span.begin = std::min(span.begin, last.begin);
      span.bytes = end - span.begin;
    } else if (!last.has(kTo | kFrom)) {
      span_ = clauses.size() - 1;
    }
  }

 private:
  std::optional<size_t> span_;
};

struct MapperRun {
  std::vector<Clause>& clauses;
  uint64_t item_type;
  MemberSpans spans = {};
};

// Flang's own form of a Fortran array, which mappers and version 1 objects have, is several items.
// If the last clause is such an array's data, keeps the descriptor from being copied back,
// since the host may have given it new bounds; and makes the data span any gaps.
void adaptFortranArray(std::span<Clause> clauses) {
  constexpr size_t kItemsPerDescriptor = 5;
  Clause& data = clauses.back();
  if (!data.has(kPointerAndObject) || (!data.mapsStorage() && !data.isPrivateData())) return;
  std::span<Clause> group = clauses.last(std::min(clauses.size(), kItemsPerDescriptor));
  size_t readable = 0;
  for (const Clause& other : group)
    if (other.mapsStorage() && data.base - other.begin < other.bytes)
      readable = std::max(readable, other.begin + other.bytes - data.base);
  const auto* array = mapping::FortranArray::at(data.base, readable);
  if (!array) return;
  for (Clause& part : group.first(group.size() - 1))
    if (part.begin >= data.base && part.begin + part.bytes <= data.base + array->bytes())
      part.type &= ~kFrom;
  if (data.bytes == 0 || data.begin < array->data() || !array->hasGaps()) return;
  data.array = array;
  spanElements(data, (data.begin - array->data()) / array->element_bytes,
               data.bytes / array->element_bytes);
}

// If the last clause is private data, its descriptor becomes private too, in one piece.
void makeDescriptorPrivate(std::span<Clause> clauses) {
  for (Clause& part : clauses | std::views::reverse | std::views::drop(1)) {
    if (!part.has(kMemberOf)) {
      part.type = kKernelParameter | kPrivate | kTo;
      return;
    }
    part.makeLiteral();
  }
}

void requireLength(const Clause& clause) {
  if (static_cast<int64_t>(clause.bytes) >= 0) [[likely]]
    return;
  fail("'{}' has a negative size, {} bytes; check the section's length",
       events::Variable{clause.name}.expression(), static_cast<int64_t>(clause.bytes));
}

}  // namespace

void runMapper(abi::Mapper mapper, std::vector<Clause>& clauses) {
  const Clause item = clauses.back();
  clauses.back().type |= mapping::kReplacedByMapper;
  MapperRun run{clauses, item.type};
  if (item.begin != 0)
    mapper(&run, reinterpret_cast<void*>(item.base), reinterpret_cast<void*>(item.begin),
           static_cast<int64_t>(item.bytes), item.type, item.name);
}

void expandItems(const abi::Items& items, events::DirectiveKind kind,
                 std::vector<Clause>& clauses) {
  clauses.clear();
  FortranItems fortran(clauses, kind);
  MemberSpans spans;
  for (uint32_t index = 0; index < items.count; index++) {
    if (isFortranStep(items.types[index])) {
      fortran.add(items, index);
      continue;
    }
    Clause& clause = clauses.emplace_back();
    clause.base = reinterpret_cast<Address>(items.bases[index]);
    clause.begin = reinterpret_cast<Address>(items.begins[index]);
    clause.bytes = items.sizes[index];
    clause.type = items.types[index];
    clause.name = items.names ? items.names[index] : nullptr;
    if (clause.has(kStrided)) [[unlikely]] {
      bool more_members = index + 1 < items.count && (items.types[index + 1] & kMemberOf);
      Clause section = clause;
      clauses.pop_back();
      expandStrided(section, more_members, clauses);
      continue;
    }
    requireLength(clause);
    spans.coverLast(clauses);
    if (items.mappers && items.mappers[index] && clause.mapsStorage()) [[unlikely]] {
      size_t first = clauses.size();
      runMapper(items.mappers[index], clauses);
      for (size_t added = first; added < clauses.size(); added++) requireLength(clauses[added]);
    } else if (clause.has(kPointerAndObject)) {
      adaptFortranArray(clauses);
      if (clause.isPrivateData()) makeDescriptorPrivate(clauses);
    }
  }
  fortran.finish();
}

void addMapperComponent(void* handle, const Clause& component) {
  auto& run = *static_cast<MapperRun*>(handle);
  Clause clause = component;
  // A mapper's code hands down only `to` and `from`, but modifiers apply to its components too.
  clause.type |= run.item_type & (kAlways | kDelete | kClose | kHold | kImplicit | kSelf);
  if (!clause.has(kPointerAndObject) && clause.bytes != 0) clause.type |= run.item_type & kPresent;
  clause.type &= ~(kKernelParameter | kReturnAddress);
  // An uninitialised length is no fault while its pointer is null.
  if (clause.begin == 0) clause.bytes = 0;
  run.clauses.push_back(clause);
  run.spans.coverLast(run.clauses);
  adaptFortranArray(run.clauses);
}

}  // namespace ferry::runtime
