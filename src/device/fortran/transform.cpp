// Intrinsics that rearrange elements, and array constructors whose size is not known in advance.
#include "device/fortran/assign.h"
#include "device/fortran/derived.h"
#include "device/fortran/result.h"

namespace ferry::fortranrt {
namespace {

void copyElement(const Descriptor& to, int64_t to_position, const Descriptor& from,
                 int64_t from_position) {
  copyBytes(to.at(to_position), from.at(from_position), to.element_bytes);
}

// Reinterprets the bytes of `source`; the result's shape is set.
void transferBytes(const Descriptor& result, const Descriptor& source) {
  uint64_t room = result.size() * result.element_bytes;
  uint64_t done = 0;
  for (int64_t i = 0, count = source.size(); i < count && done < room; i++) {
    uint64_t bytes = room - done < source.element_bytes ? room - done : source.element_bytes;
    copyBytes(result.base + done, source.at(i), bytes);
    done += bytes;
  }
}

// Calls `move(line, its number, index in the result, index in the source)` for each element.
template <typename Move>
void shiftAlong(Descriptor& result, const Descriptor& source, const Descriptor& shifts, int dim,
                Place place, Move move) {
  if (dim < 1 || dim > source.rank) fault(place, "DIM= is not a dimension of the array");
  result.copyTypeFrom(source);
  allocateLike(result, source, place);
  for (int64_t which = 0; which * source.dim(dim - 1).extent < source.size(); which++) {
    Line along = lineAlong(source, dim, which);
    for (int64_t i = 0; i < along.count; i++) move(along, which, i, i + integerAt(shifts, which));
  }
  unshareElements(result, place);
}

// Flang reserves 80 bytes for this.
struct ArrayConstructor {
  Descriptor* array;
  int64_t count;
  int64_t capacity;
  bool takes_length;  // from its first value
  Place place;
};

// The array starts with the extent that Flang could foresee, which may be 0.
void makeRoom(ArrayConstructor& constructor, int64_t more) {
  Descriptor& array = *constructor.array;
  int64_t& extent = array.dim(0).extent;
  if (extent < constructor.count + more) extent = constructor.count + more;
  if (array.base && extent <= constructor.capacity) return;
  constructor.capacity = array.base ? 2 * extent : extent;
  char* larger = allocateBytes(constructor.capacity * array.element_bytes, constructor.place);
  if (array.base) copyBytes(larger, array.base, constructor.count * array.element_bytes);
  free(array.base);
  array.base = larger;
  array.makeContiguous();
}

}  // namespace

extern "C" {

void _FortranASpread(Descriptor& result, const Descriptor& source, int dim, int64_t copies,
                     const char* file, int line) {
  if (dim < 1 || dim > source.rank + 1)
    fault({file, line}, "DIM= is not a dimension of the result");
  result.copyTypeFrom(source);
  for (int i = 0; i < source.rank; i++)
    result.dim(i < dim - 1 ? i : i + 1) = {1, source.dim(i).extent, 0};
  result.dim(dim - 1) = {1, copies < 0 ? 0 : copies, 0};
  allocateStorage(result, {file, line});
  for (int64_t i = 0, count = source.size(); i < count; i++) {
    Line along = lineAlong(result, dim, i);
    for (int64_t copy = 0; copy < along.count; copy++) copyElement(result, along[copy], source, i);
  }
  unshareElements(result, {file, line});
}

void _FortranAPack(Descriptor& result, const Descriptor& source, const Descriptor& mask,
                   const Descriptor* vector, const char* file, int line) {
  int64_t size = source.size();
  int64_t chosen = 0;
  for (int64_t i = 0; i < size; i++) chosen += selects(&mask, i);
  if (vector && vector->size() < chosen) fault({file, line}, "the VECTOR= of PACK is too short");
  result.copyTypeFrom(source);
  allocateVector(result, vector ? vector->size() : chosen, {file, line});
  int64_t next = 0;
  for (int64_t i = 0; i < size; i++)
    if (selects(&mask, i)) copyElement(result, next++, source, i);
  for (; vector && next < result.size(); next++) copyElement(result, next, *vector, next);
  unshareElements(result, {file, line});
}

void _FortranAUnpack(Descriptor& result, const Descriptor& vector, const Descriptor& mask,
                     const Descriptor& field, const char* file, int line) {
  result.copyTypeFrom(vector);
  allocateLike(result, mask, {file, line});
  int64_t next = 0;
  for (int64_t i = 0, count = mask.size(); i < count; i++) {
    if (selects(&mask, i))
      copyElement(result, i, vector, next++);
    else
      copyElement(result, i, field, i);
  }
  unshareElements(result, {file, line});
}

void _FortranAReshape(Descriptor& result, const Descriptor& source, const Descriptor& shape,
                      const Descriptor* pad, const Descriptor* order, const char* file, int line) {
  result.copyTypeFrom(source);
  for (int i = 0; i < result.rank; i++) result.dim(i) = {1, integerAt(shape, i), 0};
  allocateStorage(result, {file, line});
  // The result, with its dimensions in the order in which they are filled.
  LocalDescriptor filled(result.type, result.element_bytes, result.rank);
  filled.base = result.base;
  for (int i = 0; i < result.rank; i++)
    filled.dim(i) = result.dim(order ? integerAt(*order, i) - 1 : i);
  int64_t given = source.size();
  for (int64_t i = 0, count = result.size(); i < count; i++) {
    if (i < given)
      copyElement(filled, i, source, i);
    else if (pad && pad->size() > 0)
      copyElement(filled, i, *pad, (i - given) % pad->size());
    else
      fault({file, line}, "the SOURCE= of RESHAPE has too few elements");
  }
  unshareElements(result, {file, line});
}

void _FortranACshift(Descriptor& result, const Descriptor& source, const Descriptor& shifts,
                     int dim, const char* file, int line) {
  shiftAlong(result, source, shifts, dim, {file, line},
             [&](Line along, int64_t /*which*/, int64_t to, int64_t from) {
               int64_t wrapped = (from % along.count + along.count) % along.count;
               copyElement(result, along[to], source, along[wrapped]);
             });
}

void _FortranAEoshift(Descriptor& result, const Descriptor& source, const Descriptor& shifts,
                      const Descriptor* boundary, int dim, const char* file, int line) {
  char filler = source.type == Type::Character ? ' ' : 0;
  shiftAlong(result, source, shifts, dim, {file, line},
             [&](Line along, int64_t which, int64_t to, int64_t from) {
               if (from >= 0 && from < along.count)
                 copyElement(result, along[to], source, along[from]);
               else if (boundary)
                 copyElement(result, along[to], *boundary, which);
               else
                 __builtin_memset(result.at(along[to]), filler, result.element_bytes);
             });
}

void _FortranATransferSize(Descriptor& result, const Descriptor& source, const Descriptor& mold,
                           const char* file, int line, int64_t size) {
  result.copyTypeFrom(mold);
  allocateVector(result, size, {file, line});
  transferBytes(result, source);
}

void _FortranATransfer(Descriptor& result, const Descriptor& source, const Descriptor& mold,
                       const char* file, int line) {
  result.copyTypeFrom(mold);
  uint64_t bytes = source.size() * source.element_bytes;
  if (mold.rank == 0)
    allocateLike(result, mold, {file, line});
  else
    allocateVector(result, bytes == 0 ? 0 : (bytes - 1) / mold.element_bytes + 1, {file, line});
  transferBytes(result, source);
}

void _FortranAInitArrayConstructorVector(ArrayConstructor& constructor, Descriptor& array,
                                         bool takes_length, const char* file, int line) {
  constructor = {&array, 0, array.base ? array.size() : 0, takes_length, {file, line}};
}

void _FortranAPushArrayConstructorValue(ArrayConstructor& constructor, const Descriptor& values) {
  Descriptor& array = *constructor.array;
  if (constructor.takes_length && !array.base) array.element_bytes = values.element_bytes;
  LocalDescriptor added(array.type, array.element_bytes, 1);
  added.setDerived(array.derived());
  added.dim(0) = {1, values.size(), static_cast<int64_t>(array.element_bytes)};
  makeRoom(constructor, added.size());
  added.base = array.at(constructor.count);
  for (int64_t i = 0; i < added.size(); i++)
    copyPadded(added.at(i), added.element_bytes, values.at(i), values.element_bytes);
  unshareElements(added, constructor.place);
  constructor.count += added.size();
}

void _FortranAPushArrayConstructorSimpleScalar(ArrayConstructor& constructor, const char* value) {
  makeRoom(constructor, 1);
  copyBytes(constructor.array->at(constructor.count++), value, constructor.array->element_bytes);
}

}  // extern "C"

}  // namespace ferry::fortranrt
