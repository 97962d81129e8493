// Flang's description of a derived type, and what must be done component by component.
#pragma once

#include "fortranrt/support.h"

namespace ferry::fortranrt {

// A pointer component of the description: a descriptor, then its dimensions and addendum.
template <typename T, int Words>
struct Table : Descriptor {
  const T* begin() const { return reinterpret_cast<const T*>(base); }
  const T* end() const { return base ? begin() + size() : begin(); }

  uint64_t rest[Words];
};

struct TypeValue {
  uint64_t genre;
  int64_t value;
};

struct Component {
  enum class Genre : uint8_t { Data = 1, Pointer, Allocatable };
  enum class Category : uint8_t { Integer, Unsigned, Real, Complex, Character, Logical, Derived };

  Descriptor name;
  Genre genre;
  Category category;
  uint8_t kind;
  uint8_t rank;
  uint64_t offset;
  TypeValue length;
  Table<DerivedType, 2> derived;
  Table<TypeValue, 5> length_parameters;
  Table<TypeValue, 8> bounds;
  const char* initial_value;
};

struct ProcedureComponent {
  Descriptor name;
  uint64_t offset;
  void* initial_value;
};

struct DerivedType {
  Table<void*, 5> bindings;
  Descriptor name;
  uint64_t bytes;
  Table<DerivedType, 2> uninstantiated;
  Table<int64_t, 3> kind_parameters;
  Table<int8_t, 3> length_kinds;
  Table<Component, 5> components;
  Table<ProcedureComponent, 5> procedure_components;
  Table<void*, 5> special_procedures;
  uint32_t special_procedure_set;
  bool has_parent;
  bool needs_no_initialization;
  bool needs_no_destruction;
  bool needs_no_finalization;
  bool has_no_defined_assignment;
};
static_assert(sizeof(DerivedType) == 440);

// Whether copying or dropping an element's bytes is all that it needs.
inline bool isFlat(const DerivedType* type) { return !type || type->needs_no_destruction; }

// Points `view` at a component of `object` that is stored in place.
void describeComponent(const Component& component, const char* object, Descriptor& view);

// Each acts on every element of an array, and does nothing for an intrinsic type.
void initializeElements(const Descriptor& array);
void destroyElements(const Descriptor& array, Place place);
// After elements were copied as bytes, gives them allocatable components of their own.
void unshareElements(const Descriptor& array, Place place);

void deallocate(Descriptor& array, Place place);

}  // namespace ferry::fortranrt
