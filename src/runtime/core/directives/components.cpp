#include "runtime/core/directives/components.h"

#include <algorithm>
#include <optional>

#include "abi/fortran_type.h"
#include "runtime/core/directives/clauses.h"
#include "runtime/core/directives/fortran_items.h"
#include "runtime/mapping/fortran_array.h"

namespace ferry::runtime {
namespace {

using namespace abi::map;
using abi::fortran::Component;
using abi::fortran::DerivedType;
using events::DirectiveKind;
using mapping::Address;
using mapping::Clause;
using mapping::FortranArray;
using Genre = Component::Genre;

constexpr uint64_t kMapperOfType = kLiteral | mapping::kReplacedByMapper;

// Appends the clauses for the components of one clause's elements.
class Walk {
 public:
  // `count` clauses are the directive's own.
  Walk(std::vector<Clause>& clauses, size_t count, bool attaches)
      : clauses_(clauses), attaches_(attaches) {
    std::copy_if(clauses.begin(), clauses.begin() + count, std::back_inserter(mappers_),
                 [](const Clause& clause) { return clause.type == kMapperOfType; });
  }

  void through(const Clause& parent, uint64_t type) {
    const DerivedType* derived = parent.array->derived();
    type_ = type;
    name_ = parent.name;
    with_holder_ = parent.has(kTo) && parent.mapsStorage() ? mapping::kWithHolder : 0;
    if (derived && matters(*derived))
      for (size_t i = 0, count = parent.array->count(); i < count; i++)
        element(*derived, parent.array->element(i));
  }

 private:
  abi::Mapper mapperOf(const DerivedType* type) const {
    auto found = std::ranges::find(mappers_, reinterpret_cast<Address>(type), &Clause::base);
    return found != mappers_.end() && !(type_ & kPrivate)
               ? reinterpret_cast<abi::Mapper>(found->begin)
               : nullptr;
  }

  bool matters(const DerivedType& type) const {
    return std::ranges::any_of(type.components, [&](const Component& component) {
      const DerivedType* inner = component.derived.begin();
      return component.genre != Genre::Data || (inner && (mapperOf(inner) || matters(*inner)));
    });
  }

  void element(const DerivedType& type, Address object) {
    for (const Component& component : type.components) {
      Address address = object + component.offset;
      const DerivedType* inner = component.derived.begin();
      if (component.genre == Genre::Allocatable) {
        allocatable(*static_cast<const FortranArray*>(mapping::pointer(address)));
      } else if (component.genre == Genre::Pointer) {
        pointer(address, component);
      } else if (abi::Mapper mapper = inner ? mapperOf(inner) : nullptr) {
        clauses_.push_back({address, address, component.elements() * inner->bytes, type_, name_});
        runMapper(mapper, clauses_);
      } else if (inner && matters(*inner)) {
        for (int64_t i = 0; i < component.elements(); i++)
          element(*inner, address + i * inner->bytes);
      }
    }
  }

  void allocatable(const FortranArray& array) {
    if (attaches_) attach(array, 0);
    Clause data = clauseForData(array, array.data(), type_, name_);
    if (data.bytes == 0) return;
    if (data.has(kPrivate)) data.base = reinterpret_cast<Address>(&array);
    abi::Mapper mapper = mapperOf(array.derived());
    if (array.derived() && !mapper) data.type |= mapping::kHasComponents;
    clauses_.push_back(data);
    if (mapper) runMapper(mapper, clauses_);
  }

  // One that was never given a target may hold anything.
  void pointer(Address address, const Component& component) {
    const FortranArray* array = FortranArray::at(address, SIZE_MAX);
    if (attaches_ && array && array->rank == component.rank) attach(*array, mapping::kIfPresent);
  }

  void attach(const FortranArray& array, uint64_t bits) {
    clauses_.push_back(clauseForDescriptor(array, bits | with_holder_ | (type_ & kTo), name_));
  }

  std::vector<Clause>& clauses_;
  std::vector<Clause> mappers_;
  bool attaches_;
  uint64_t type_ = 0, with_holder_ = 0;
  const char* name_ = nullptr;
};

bool isLastReference(const mapping::Entry& entry, const Clause& clause) {
  uint32_t own = clause.has(kHold) ? entry.hold_count : entry.count;
  return own == entry.count + entry.hold_count && (own <= 1 || clause.has(kDelete));
}

// The map type of the clause's components; nothing if the directive leaves them alone.
std::optional<uint64_t> typeOfComponents(const Clause& clause, DirectiveKind kind,
                                         mapping::Table& table, mapping::MemoryMode mode) {
  constexpr uint64_t kInherited =
      kTo | kFrom | kAlways | kDelete | kClose | kHold | kSelf | mapping::kUncounted;
  uint64_t type = (clause.type & kInherited) | kImplicit;
  const mapping::Entry* entry = table.overlapping(clause.begin, clause.bytes);
  if (mapping::isUnified(mode) && !clause.has(kClose) && (!entry || entry->inPlace()))
    return std::nullopt;
  if (kind == DirectiveKind::Update || clause.array->rank == 0) return type;
  bool comes_or_goes =
      kind == DirectiveKind::EnterData ? !entry : entry && isLastReference(*entry, clause);
  if (entry && entry->permanent()) comes_or_goes = !clause.has(kImplicit);
  if (comes_or_goes) return type;
  if (entry && clause.has(kAlways)) return type | mapping::kUncounted;
  return std::nullopt;
}

}  // namespace

void replaceComponents(std::vector<Clause>& clauses, DirectiveKind kind, mapping::Table& table,
                       mapping::MemoryMode mode) {
  while (clauses.back().has(mapping::kComponent)) clauses.pop_back();
  size_t own = clauses.size();
  Walk walk(clauses, own, /*attaches=*/kind != DirectiveKind::ExitData);
  for (size_t i = 0; i < clauses.size(); i++) {
    const Clause clause = clauses[i];
    if (!clause.has(mapping::kHasComponents) || clause.has(kPrivate)) continue;
    if (std::optional<uint64_t> type = typeOfComponents(clause, kind, table, mode))
      walk.through(clause, *type);
  }
  for (Clause& clause : std::span(clauses).subspan(own)) clause.type |= mapping::kComponent;
}

void addPrivateComponents(std::vector<Clause>& clauses) {
  for (size_t i = 0; i < clauses.size(); i++)
    if (const Clause clause = clauses[i];
        clause.has(mapping::kHasComponents) && clause.has(kPrivate))
      Walk(clauses, 0, /*attaches=*/false).through(clause, kPrivate | kTo | kPointerAndObject);
}

Clause mapperOfType(Address type, abi::Mapper mapper) {
  return {.base = type, .begin = reinterpret_cast<Address>(mapper), .type = kMapperOfType};
}

void runMapperOnElements(abi::Mapper mapper, std::vector<Clause>& clauses) {
  const Clause whole = clauses.back();
  if (whole.elements == 0) return runMapper(mapper, clauses);
  clauses.back().type &= ~(kTo | kFrom);
  whole.array->forEachRun([&](Address begin, Address end) {
    clauses.push_back({whole.base, begin, end - begin, whole.type, whole.name});
    runMapper(mapper, clauses);
  });
}

}  // namespace ferry::runtime
