// ALLOCATE, DEALLOCATE, MOVE_ALLOC and pointer association, where Flang does not inline them.
#include "device/fortran/assign.h"
#include "device/fortran/derived.h"

namespace ferry::fortranrt {
namespace {

enum Status : int { kOk = 0, kNotAllocated = 11, kAlreadyAllocated = 12, kOutOfMemory = 19 };

// A statement's STAT= and ERRMSG=.
struct Outcome {
  bool has_stat;
  const Descriptor* message;
  Place place;

  int failure(Status status, const char* text) const {
    if (!has_stat) fault(place, text);
    uint64_t length = 0;
    while (text[length]) length++;
    if (message && message->base) copyPadded(message->base, message->element_bytes, text, length);
    return status;
  }
};

int allocate(Descriptor& array, const Descriptor* source, Outcome outcome) {
  if (array.base && array.attribute == Attribute::Allocatable)
    return outcome.failure(kAlreadyAllocated, "the variable is already allocated");
  array.makeContiguous();
  array.base = static_cast<char*>(malloc(array.size() * array.element_bytes + 1));
  if (!array.base)
    return outcome.failure(kOutOfMemory, "the device's heap is full; raise LIBOMPTARGET_HEAP_SIZE");
  initializeElements(array);
  if (source) assignElements(array, *source, outcome.place);
  return kOk;
}

int release(Descriptor& array, Outcome outcome) {
  if (!array.base) return outcome.failure(kNotAllocated, "the variable is not allocated");
  deallocate(array, outcome.place);
  return kOk;
}

void setBounds(Descriptor& array, int dimension, int64_t lower, int64_t upper) {
  array.dim(dimension) =
      upper < lower ? Dimension{1, 0, 0} : Dimension{lower, upper - lower + 1, 0};
}

void applyMold(Descriptor& array, const Descriptor& mold, int rank) {
  array.base = nullptr;
  array.rank = rank;
  array.copyTypeFrom(mold);
  for (int i = 0; i < rank && i < mold.rank; i++) array.dim(i) = mold.dim(i);
}

void takeOver(Descriptor& to, const Descriptor& from) {
  to.base = from.base;
  to.copyTypeFrom(from);
  for (int i = 0; i < to.rank; i++) to.dim(i) = from.dim(i);
}

}  // namespace

extern "C" {

void _FortranAAllocatableSetBounds(Descriptor& array, int dimension, int64_t lower, int64_t upper) {
  if (!array.base) setBounds(array, dimension, lower, upper);
}

void _FortranAPointerSetBounds(Descriptor& array, int dimension, int64_t lower, int64_t upper) {
  setBounds(array, dimension, lower, upper);
}

void _FortranAAllocatableApplyMold(Descriptor& array, const Descriptor& mold, int rank) {
  if (!array.base) applyMold(array, mold, rank);
}

void _FortranAPointerApplyMold(Descriptor& array, const Descriptor& mold, int rank) {
  applyMold(array, mold, rank);
}

void _FortranAAllocatableInitCharacterForAllocate(Descriptor& array, int64_t length, int kind,
                                                  int /*rank*/, int /*corank*/) {
  if (!array.base) array.element_bytes = length < 0 ? 0 : length * kind;
}

int _FortranAAllocatableAllocate(Descriptor& array, int64_t* /*stream*/, bool has_stat,
                                 const Descriptor* message, const char* file, int line,
                                 void* /*copier*/) {
  return allocate(array, nullptr, {has_stat, message, {file, line}});
}

int _FortranAPointerAllocate(Descriptor& array, bool has_stat, const Descriptor* message,
                             const char* file, int line, void* /*copier*/) {
  return allocate(array, nullptr, {has_stat, message, {file, line}});
}

int _FortranAAllocatableAllocateSource(Descriptor& array, const Descriptor& source, bool has_stat,
                                       const Descriptor* message, const char* file, int line) {
  return allocate(array, &source, {has_stat, message, {file, line}});
}

int _FortranAPointerAllocateSource(Descriptor& array, const Descriptor& source, bool has_stat,
                                   const Descriptor* message, const char* file, int line) {
  return allocate(array, &source, {has_stat, message, {file, line}});
}

int _FortranAAllocatableDeallocate(Descriptor& array, bool has_stat, const Descriptor* message,
                                   const char* file, int line) {
  return release(array, {has_stat, message, {file, line}});
}

int _FortranAPointerDeallocate(Descriptor& array, bool has_stat, const Descriptor* message,
                               const char* file, int line) {
  return release(array, {has_stat, message, {file, line}});
}

int _FortranAMoveAlloc(Descriptor& to, Descriptor& from, const DerivedType* /*declared*/,
                       bool /*has_stat*/, const Descriptor* /*message*/, const char* file,
                       int line) {
  if (to.base == from.base) return kOk;
  deallocate(to, {file, line});
  takeOver(to, from);
  from.base = nullptr;
  return kOk;
}

void _FortranAPointerAssociate(Descriptor& pointer, const Descriptor& target) {
  takeOver(pointer, target);
}

bool _FortranAPointerIsAssociatedWith(const Descriptor& pointer, const Descriptor* target) {
  if (!target) return pointer.base != nullptr;
  if (!target->base || pointer.base != target->base || pointer.rank != target->rank ||
      pointer.element_bytes != target->element_bytes || target->size() == 0)
    return false;
  for (int i = 0; i < pointer.rank; i++) {
    const Dimension& ours = pointer.dim(i);
    const Dimension& theirs = target->dim(i);
    if (ours.extent != theirs.extent || (ours.extent > 1 && ours.stride != theirs.stride))
      return false;
  }
  return true;
}

}  // extern "C"

}  // namespace ferry::fortranrt
