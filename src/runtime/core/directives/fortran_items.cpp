#include "runtime/core/directives/fortran_items.h"

#include <sys/uio.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <ranges>

#include "runtime/core/directives/clauses.h"
#include "runtime/core/directives/components.h"
#include "runtime/mapping/fortran_array.h"

namespace ferry::runtime {

using namespace abi::map;
using abi::fortran::Attribute;
using events::DirectiveKind;
using mapping::Address;
using mapping::Clause;
using mapping::FortranArray;
namespace role = abi::fortran;

struct FortranItems::Step {
  Address address;
  uint64_t role;
  uint64_t type;  // the list item's own bits
  const char* name;
  abi::Mapper mapper;

  bool is(uint64_t bits) const { return (role & bits) != 0; }
  const FortranArray& array() const {
    return *static_cast<FortranArray*>(mapping::pointer(address));
  }
};

// A variable, or the data of a descriptor, and what the directive names of it.
struct FortranItems::Block {
  Address base = 0;
  bool is_own_copy = false;
  const char* name = nullptr;
  size_t first_clause = 0;
  const FortranArray* array = nullptr;  // that describes all of it
  bool behind_pointer = false;          // a component, which OpenMP does not follow by itself
  size_t pieces = 0;
  size_t first_piece = kNone;
  bool has_span = false;
  Address begin = UINTPTR_MAX, end = 0;  // of its pieces and descriptors
  uint64_t types = 0;                    // of those together

  void cover(Address first, size_t bytes, uint64_t type) {
    begin = std::min(begin, first);
    end = std::max(end, first + bytes);
    types |= type;
  }
};

// A clause that finds a block's mapping, and so has to begin inside it.
struct FortranItems::Lookup {
  size_t clause;
  size_t block;
};

namespace {

// Asking costs a system call, so the answer for each page is kept.
bool hostCanRead(Address address) {
  static thread_local std::array<Address, 64> readable{};
  Address page = address >> 12;
  Address& known = readable[page % readable.size()];
  char byte = 0;
  iovec here{&byte, 1}, there{mapping::pointer(address), 1};
  if (known != page && (process_vm_readv(getpid(), &here, 1, &there, 1, 0) == 1 || errno != EFAULT))
    known = page;
  return known == page;
}

}  // namespace

void spanElements(Clause& clause, size_t first, size_t count) {
  auto [begin, end] = clause.array->spanOf(first, count);
  clause.first_element = first;
  clause.elements = count;
  clause.begin = begin;
  clause.bytes = end - begin;
  // What is present of the span may be another array's elements, so a part will not do.
  clause.type &= ~kImplicit;
}

Clause clauseForData(const FortranArray& array, Address base, uint64_t type, const char* name) {
  Clause clause{.base = base,
                .begin = array.data(),
                .bytes = array.count() * array.element_bytes,
                .type = type,
                .name = name,
                .array = &array};
  if (array.hasGaps()) spanElements(clause, 0, array.count());
  return clause;
}

Clause clauseForDescriptor(const FortranArray& array, uint64_t type, const char* name) {
  return {reinterpret_cast<Address>(&array), array.data(), array.bytes(),
          type | kAttach | mapping::kDescriptor, name};
}

void FortranItems::add(const abi::Items& items, uint32_t index) {
  constexpr uint64_t kOwn = kTo | kFrom | kAlways | kDelete | kClose | kPresent | kHold | kImplicit;
  Step step{reinterpret_cast<Address>(items.bases[index]),
            static_cast<uint64_t>(items.sizes[index]), items.types[index] & kOwn,
            items.names ? items.names[index] : nullptr,
            items.mappers ? items.mappers[index] : nullptr};
  if (step.is(role::kSelf)) step.type |= kSelf;
  if (!blocks_) {
    static thread_local std::vector<Block> blocks;
    static thread_local std::vector<Lookup> lookups;
    (blocks_ = &blocks)->clear();
    (lookups_ = &lookups)->clear();
  }

  if (step.is(role::kMapperOfType))
    return clauses_.push_back(mapperOfType(step.address, step.mapper));
  if (step.is(role::kFirst)) {
    current_ = kNone;
    path_ended_ = false;
  }
  if (step.address == 0 && step.is(role::kParameter))
    clauses_.push_back({.type = kKernelParameter | kLiteral, .name = step.name});
  path_ended_ |= step.address == 0;
  if (!path_ended_ && step.is(role::kRoot)) addRoot(step);
  if (!path_ended_ && step.is(role::kThrough)) addDescriptor(step);
  if (!path_ended_ && step.is(role::kPiece | role::kComponents)) addPiece(step);
}

void FortranItems::enterBlock(Address base, const Step& step) {
  auto found = std::ranges::find_if(*blocks_, [&](const Block& block) {
    return block.base == base && block.is_own_copy == step.is(role::kOwnCopy);
  });
  current_ = found - blocks_->begin();
  if (found == blocks_->end())
    blocks_->push_back({base, step.is(role::kOwnCopy), step.name, clauses_.size()});
}

void FortranItems::addRoot(const Step& step) {
  enterBlock(step.address, step);
  if (!step.is(role::kParameter)) return;
  if (!step.is(role::kOnDevice)) lookups_->push_back({clauses_.size(), current_});
  clauses_.push_back({step.address, step.address, 0,
                      kKernelParameter | (step.is(role::kOnDevice) ? kLiteral : 0), step.name});
}

void FortranItems::addDescriptor(const Step& step) {
  const FortranArray& array = step.array();
  bool is_component = current_ != kNone, behind_pointer = false;
  if (is_component) {
    Block& holder = (*blocks_)[current_];
    holder.cover(step.address, array.bytes(), step.type & ~kPresent);
    behind_pointer = holder.behind_pointer || array.attribute == Attribute::Pointer;
  }

  path_ended_ = array.data() == 0 || step.is(role::kOnDevice);
  if (!path_ended_) {
    enterBlock(array.data(), step);
    (*blocks_)[current_].array = &array;
    (*blocks_)[current_].behind_pointer |= behind_pointer;
  }
  auto look_up = [&](uint64_t type) {
    if (!path_ended_) lookups_->push_back({clauses_.size(), current_});
    clauses_.push_back(clauseForDescriptor(array, type, step.name));
  };
  if (step.is(role::kOwnCopy | role::kOnDevice)) {
    if (step.is(role::kParameter))
      clauses_.push_back({step.address, step.address, array.bytes(),
                          kKernelParameter | kPrivate | kTo, step.name});
    return;
  }
  if (step.is(role::kParameter)) look_up(kKernelParameter | kPrivate);
  if (kind_ != DirectiveKind::ExitData && (is_component || array.attribute != Attribute::Other))
    look_up(step.type & kTo);
}

void FortranItems::addPiece(const Step& step) {
  Block& block = (*blocks_)[current_];
  Clause piece = clauseForData(step.array(), block.base, step.type, step.name);
  if (piece.bytes == 0 || (step.is(role::kIfOnHost) && !hostCanRead(piece.begin))) return;
  if (step.is(role::kComponents) && !step.mapper) piece.type |= mapping::kHasComponents;
  if (step.is(role::kOwnCopy)) {
    piece.type = kPrivate | kTo | (piece.type & mapping::kHasComponents);
    if (step.is(role::kThrough)) {
      piece.base = step.address;
      piece.type |= kPointerAndObject | kMemberOf;
    }
  }
  if (!step.is(role::kPiece)) {
    piece.type |= kLiteral;
  } else {
    if (block.pieces++ == 0 && !step.mapper) block.first_piece = clauses_.size();
    block.cover(piece.begin, piece.bytes, piece.type);
  }
  clauses_.push_back(piece);
  if (step.mapper) runMapperOnElements(step.mapper, clauses_);
}

// The pieces and descriptors of a block have to keep their distances on the device.
bool FortranItems::needsSpan(const Block& block) const {
  if (block.end == 0 || block.is_own_copy || kind_ == DirectiveKind::Update) return false;
  if (block.pieces == 0) return kind_ == DirectiveKind::Target || block.behind_pointer;
  if (block.first_piece == kNone) return block.pieces > 1;  // a mapper names its own span
  return clauses_[block.first_piece].bytes != block.end - block.begin;
}

Clause FortranItems::spanOf(const Block& block) const {
  uint64_t type = (block.types & (kClose | kHold | kSelf | kImplicit)) | mapping::kSpansOthers;
  if (block.pieces != 0)
    return {block.base, block.begin, block.end - block.begin,
            type | (block.types & (kPresent | kDelete)), block.name};
  // It is only passed through. Other directives may pass through its other elements.
  if (block.array)
    return clauseForData(*block.array, block.base, type | kTo | kImplicit, block.name);
  return {block.base, block.begin, block.end - block.begin, type, block.name};
}

void FortranItems::finishBlocks() {
  for (Block& block : *blocks_) block.has_span = needsSpan(block);
  for (auto [index, block_index] : *lookups_) {
    Block& block = (*blocks_)[block_index];
    Clause& lookup = clauses_[index];
    if (block.end != 0) lookup.begin = block.begin;
    if (lookup.has(kAttach) || block.pieces != 1 || block.first_piece == kNone || block.has_span)
      continue;
    // A variable that is mapped in one piece is the parameter itself, as in C.
    lookup = clauses_[block.first_piece];
    lookup.type |= kKernelParameter;
    if (!clauses_[block.first_piece].has(kKernelParameter)) clauses_[block.first_piece] = {};
    block.first_piece = index;
  }
  for (const Block& block : *blocks_ | std::views::reverse)
    if (block.has_span) clauses_.insert(clauses_.begin() + block.first_clause, spanOf(block));
  std::erase_if(clauses_, [](const Clause& clause) { return clause.type == 0 && !clause.name; });
  addPrivateComponents(clauses_);
}

}  // namespace ferry::runtime
