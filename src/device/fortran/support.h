// What the entry points of this library share.
#pragma once

#include "abi/fortran_type.h"

extern "C" {
void* malloc(size_t bytes);
void free(void* address);
}

namespace ferry::fortranrt {

using namespace abi::fortran;

// The statement that an entry point was called for.
struct Place {
  const char* file = nullptr;
  int line = 0;
};

// Ends the program with a message at the user's line.
[[noreturn]] void fault(Place place, const char* message);

inline void copyBytes(char* to, const char* from, uint64_t bytes) {
  __builtin_memcpy(to, from, bytes);
}

inline char* allocateBytes(uint64_t bytes, Place place) {
  void* address = malloc(bytes == 0 ? 1 : bytes);
  if (!address) fault(place, "the device's heap is full; raise LIBOMPTARGET_HEAP_SIZE");
  return static_cast<char*>(address);
}

// Gives storage to a descriptor whose type and extents are set.
inline void allocateStorage(Descriptor& array, Place place) {
  array.makeContiguous();
  array.base = allocateBytes(array.size() * array.element_bytes, place);
}

// An integer or a logical of any kind.
inline int64_t integerAt(const Descriptor& array, int64_t position) {
  const char* address = array.at(position);
  switch (array.element_bytes) {
    case 1: return *reinterpret_cast<const int8_t*>(address);
    case 2: return *reinterpret_cast<const int16_t*>(address);
    case 4: return *reinterpret_cast<const int32_t*>(address);
    default: return *reinterpret_cast<const int64_t*>(address);
  }
}

// All of Ferry's devices are little-endian.
inline void storeInteger(char* address, uint64_t bytes, int64_t value) {
  for (uint64_t i = 0; i < bytes; i++)
    address[i] = static_cast<char>(value >> (i < 8 ? 8 * i : 63));
}

// An absent mask selects everything.
inline bool selects(const Descriptor* mask, int64_t position) {
  return !mask || integerAt(*mask, position) != 0;
}

template <typename T>
T& elementAt(const Descriptor& array, int64_t position) {
  return *reinterpret_cast<T*>(array.at(position));
}

}  // namespace ferry::fortranrt
