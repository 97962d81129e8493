// Flang compiles most array assignments to loops itself. What reaches this file may overlap, may
// reallocate, or has characters or derived types. The entry point is inlined: the descriptors are
// then mostly constants, and for a vector of numbers only a loop is left of it.
#include "device/fortran/assign.h"

#include "device/fortran/derived.h"
#include "device/fortran/special_procedures.h"

namespace ferry::fortranrt {
namespace {

struct Span {
  const char* low;
  const char* high;

  bool overlaps(Span other) const { return low < other.high && other.low < high; }
};

Span spanOf(const Descriptor& array) {
  Span span{array.base, array.base + array.element_bytes};
  for (int i = 0; i < array.rank; i++) {
    int64_t reach = (array.dim(i).extent - 1) * array.dim(i).stride;
    (reach < 0 ? span.low : span.high) += reach;
  }
  return span;
}

void copyElements(const Descriptor& to, const Descriptor& from) {
  for (int64_t i = 0, count = to.size(); i < count; i++)
    copyPadded(to.at(i), to.element_bytes, from.at(i), from.element_bytes);
}

// Makes `copy` a new contiguous array with the bytes of `original`.
void duplicate(Descriptor& copy, const Descriptor& original, Place place) {
  copy.rank = original.rank;
  copy.copyTypeFrom(original);
  for (int i = 0; i < original.rank; i++) copy.dim(i) = original.dim(i);
  allocateStorage(copy, place);
  copyElements(copy, original);
}

bool mustReallocate(const Descriptor& to, const Descriptor& from, bool takes_length) {
  if (to.attribute != Attribute::Allocatable) return false;
  if (!to.base || (takes_length && to.element_bytes != from.element_bytes)) return true;
  for (int i = 0; i < from.rank; i++)
    if (to.dim(i).extent != from.dim(i).extent) return true;
  return false;
}

// `from` may be part of the old storage, which therefore goes last.
void reallocateAndAssign(Descriptor& to, const Descriptor& from, bool takes_length, Place place) {
  if (!to.base && from.rank != to.rank)
    fault(place, "a scalar is assigned to an array that is not allocated");
  LocalDescriptor old(to.type, to.element_bytes, to.rank);
  old.base = to.base;
  old.setDerived(to.derived());
  for (int i = 0; i < to.rank; i++) old.dim(i) = to.dim(i);

  LocalDescriptor value(from.type, from.element_bytes, from.rank);
  value.base = from.base;
  for (int i = 0; i < from.rank; i++) to.dim(i) = value.dim(i) = from.dim(i);
  if (takes_length) to.copyTypeFrom(from);
  allocateStorage(to, place);
  copyElements(to, value);
  unshareElements(to, place);
  deallocate(old, place);
}

// The right side is copied first, since a final procedure of the left may change it.
void assignWithProcedures(Descriptor& to, const Descriptor& from, Place place) {
  LocalDescriptor value(from.type, from.element_bytes, from.rank);
  duplicate(value, from, place);
  value.setDerived(to.derived());
  unshareElements(value, place);
  if (mustReallocate(to, value, /*takes_length=*/false)) {
    deallocate(to, place);
    for (int i = 0; i < value.rank; i++) to.dim(i) = value.dim(i);
    allocateStorage(to, place);
    initializeElements(to);
  } else {
    finalizeElements(to, place);
  }
  assignComponents(to, value, place);
  discard(value, place);
}

[[gnu::noinline]] void assign(Descriptor& to, const Descriptor& from, bool takes_length,
                              Place place) {
  if (const DerivedType* type = to.derived(); type && hasSpecialAssignment(*type))
    return assignWithProcedures(to, from, place);
  if (mustReallocate(to, from, takes_length))
    reallocateAndAssign(to, from, takes_length, place);
  else
    assignElements(to, from, place);
}

template <typename Word>
struct Vector {
  char* base;
  int64_t stride;

  Word& operator[](int64_t i) const { return *reinterpret_cast<Word*>(base + i * stride); }
  Span span(int64_t count) const {
    const char* last = base + (count - 1) * stride;
    return stride < 0 ? Span{last, base + sizeof(Word)} : Span{base, last + sizeof(Word)};
  }
};

template <typename Word>
[[gnu::always_inline]] void assignVector(const Descriptor& lhs, const Descriptor& rhs,
                                         Place place) {
  Vector<Word> to{lhs.base, lhs.dim(0).stride};
  Vector<Word> from{rhs.base, rhs.dim(0).stride};
  int64_t count = lhs.dim(0).extent;
  if (to.stride == from.stride) {
    // As in memmove, one of the two directions is safe.
    if ((to.base > from.base) == (to.stride > 0))
      for (int64_t i = count - 1; i >= 0; i--) to[i] = from[i];
    else
      for (int64_t i = 0; i < count; i++) to[i] = from[i];
  } else if (!to.span(count).overlaps(from.span(count))) {
    for (int64_t i = 0; i < count; i++) to[i] = from[i];
  } else {
    auto* saved = reinterpret_cast<Word*>(allocateBytes(count * sizeof(Word), place));
    for (int64_t i = 0; i < count; i++) saved[i] = from[i];
    for (int64_t i = 0; i < count; i++) to[i] = saved[i];
    free(saved);
  }
}

bool areVectorsOf(Type one, Type other, const Descriptor& to, const Descriptor& from) {
  return to.rank == 1 && from.rank == 1 && to.attribute != Attribute::Allocatable &&
         (to.type == one || to.type == other);
}

// Of numbers, whose copy is a loop with no descriptor in it once that is inlined.
[[gnu::always_inline]] bool isPlainVector(const Descriptor& array) {
  return array.rank == 1 && (array.type == Type::Real8 || array.type == Type::Integer8 ||
                             array.type == Type::Real4 || array.type == Type::Integer4);
}

[[gnu::always_inline]] void copyVector(const Descriptor& to, const Descriptor& from) {
  auto copy = [&]<typename Word>(Word /*of_this_size*/) __attribute__((always_inline)) {
    Vector<Word> target{to.base, to.dim(0).stride}, source{from.base, from.dim(0).stride};
    for (int64_t i = 0, count = to.dim(0).extent; i < count; i++) target[i] = source[i];
  };
  to.element_bytes == sizeof(uint64_t) ? copy(uint64_t{}) : copy(uint32_t{});
}

}  // namespace

void assignElements(const Descriptor& to, const Descriptor& from, Place place) {
  if (to.size() == 0) return;
  bool flat = isFlat(to.derived());
  if (flat && !spanOf(to).overlaps(spanOf(from))) return copyElements(to, from);

  LocalDescriptor value(from.type, from.element_bytes, from.rank);
  duplicate(value, from, place);
  if (flat) {
    copyElements(to, value);
    free(value.base);
    return;
  }
  value.setDerived(to.derived());
  unshareElements(value, place);
  destroyElements(to, place);
  copyElements(to, value);
  unshareElements(to, place);
  discard(value, place);
}

extern "C" {

[[gnu::always_inline]] void _FortranAAssign(Descriptor& to, const Descriptor& from,
                                            const char* file, int line) {
  if (areVectorsOf(Type::Real8, Type::Integer8, to, from))
    assignVector<uint64_t>(to, from, {file, line});
  else if (areVectorsOf(Type::Real4, Type::Integer4, to, from))
    assignVector<uint32_t>(to, from, {file, line});
  else
    assign(to, from, to.type == Type::Character, {file, line});
}

void _FortranAAssignExplicitLengthCharacter(Descriptor& to, const Descriptor& from,
                                            const char* file, int line) {
  assign(to, from, /*takes_length=*/false, {file, line});
}

// `to` holds nothing yet that would have to be destroyed.
void _FortranAAssignTemporary(Descriptor& to, const Descriptor& from, const char* file, int line) {
  if (mustReallocate(to, from, /*takes_length=*/true))
    return reallocateAndAssign(to, from, /*takes_length=*/true, {file, line});
  copyElements(to, from);
  unshareElements(to, {file, line});
}

// These two pass a strided array to a procedure that needs a contiguous one.
[[gnu::always_inline]] void _FortranACopyInAssign(Descriptor& temporary, const Descriptor& variable,
                                                  const char* file, int line) {
  temporary = variable;
  temporary.attribute = Attribute::Allocatable;
  if (!isPlainVector(variable)) return duplicate(temporary, variable, {file, line});
  const Dimension& only = variable.dim(0);
  temporary.dim(0) = {only.lower, only.extent, static_cast<int64_t>(variable.element_bytes)};
  temporary.base = allocateBytes(only.extent * variable.element_bytes, {file, line});
  copyVector(temporary, variable);
}

[[gnu::always_inline]] void _FortranACopyOutAssign(const Descriptor* variable,
                                                   Descriptor& temporary, const char* /*file*/,
                                                   int /*line*/) {
  if (variable)
    isPlainVector(*variable) ? copyVector(*variable, temporary)
                             : copyElements(*variable, temporary);
  free(temporary.base);
  temporary.base = nullptr;
}

void _FortranAShallowCopyDirect(const Descriptor& to, const Descriptor& from, const char* /*file*/,
                                int /*line*/) {
  copyElements(to, from);
}

}  // extern "C"

}  // namespace ferry::fortranrt
