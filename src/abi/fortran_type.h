// Flang's description of a derived type.
#pragma once

#include "abi/fortran_descriptor.h"

namespace ferry::abi::fortran {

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

  Dimension dim(int index) const {
    const TypeValue* pair = bounds.begin() + 2 * index;
    int64_t extent = pair[1].value - pair[0].value + 1;
    return {pair[0].value, extent > 0 ? extent : 0, 0};
  }
  // Of one that is stored in place.
  int64_t elements() const {
    int64_t count = 1;
    for (int i = 0; i < rank; i++) count *= dim(i).extent;
    return count;
  }
};

struct ProcedureComponent {
  Descriptor name;
  uint64_t offset;
  void* initial_value;
};

// A final procedure, or a defined assignment or input/output.
struct SpecialProcedure {
  enum Kind : uint8_t {
    ScalarAssignment = 1,
    ElementalAssignment = 2,
    ElementalFinal = 7,
    AssumedRankFinal = 8,
    ScalarFinal = 9,  // and one more for each rank
  };

  uint8_t kind;
  uint8_t descriptor_arguments;  // a bit for each argument that it takes with a descriptor
  bool is_type_bound;
  void* address;  // null on a device, unless it was compiled for it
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
  Table<SpecialProcedure, 5> special_procedures;
  uint32_t special_procedure_set;
  bool has_parent;
  bool needs_no_initialization;
  bool needs_no_destruction;
  bool needs_no_finalization;
  bool has_no_defined_assignment;
};
static_assert(sizeof(DerivedType) == 440);

}  // namespace ferry::abi::fortran
