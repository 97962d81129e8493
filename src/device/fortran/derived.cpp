#include "device/fortran/derived.h"

#include "device/fortran/special_procedures.h"

namespace ferry::fortranrt {
namespace {

using Category = Component::Category;
using Genre = Component::Genre;

Type typeOf(const Component& component) {
  int doublings = __builtin_ctz(component.kind | 16U);
  switch (component.category) {
    case Category::Real: return component.kind == 4 ? Type::Real4 : Type::Real8;
    case Category::Complex: return component.kind == 4 ? Type::Complex4 : Type::Complex8;
    case Category::Character: return Type::Character;
    case Category::Derived: return Type::Derived;
    case Category::Logical:
      return doublings == 0 ? Type::Logical1
                            : static_cast<Type>(static_cast<int>(Type::Logical2) + doublings - 1);
    default: return static_cast<Type>(static_cast<int>(Type::Integer1) + doublings);
  }
}

uint64_t elementBytes(const Component& component) {
  if (component.category == Category::Derived)
    return component.derived.base ? component.derived.begin()->bytes : 0;
  if (component.category == Category::Character) return component.kind * component.length.value;
  return component.category == Category::Complex ? 2 * component.kind : component.kind;
}

void establish(const Component& component, Descriptor& descriptor, Attribute attribute) {
  bool derived = component.category == Category::Derived;
  descriptor = {nullptr,
                elementBytes(component),
                Descriptor::kVersion,
                component.rank,
                typeOf(component),
                attribute,
                derived ? Descriptor::kHasAddendum : uint8_t{0}};
  for (int i = 0; i < component.rank; i++) descriptor.dim(i) = {1, 0, 0};
  descriptor.setDerived(component.derived.begin());
}

Descriptor& descriptorOf(const Component& component, char* object) {
  return *reinterpret_cast<Descriptor*>(object + component.offset);
}

// A descriptor that was mapped from the host names the host's description of the type.
Descriptor& withOwnDescription(const Component& component, char* object) {
  Descriptor& array = descriptorOf(component, object);
  const DerivedType* declared = component.derived.begin();
  if (declared && declared->bytes == array.element_bytes) array.setDerived(declared);
  return array;
}

// Calls `visit(element, type)` for each element of a component of derived type that is stored in
// place.
template <typename Visit>
void forEachNested(const Component& component, char* object, Visit visit) {
  if (component.genre != Genre::Data || !component.derived.base) return;
  const DerivedType& type = *component.derived.begin();
  for (int64_t i = 0, count = component.elements(); i < count; i++)
    visit(object + component.offset + i * type.bytes, type);
}

void initialize(char* object, const DerivedType& type) {
  if (type.needs_no_initialization) return;
  for (const Component& component : type.components) {
    if (component.genre != Genre::Data)
      establish(component, descriptorOf(component, object),
                component.genre == Genre::Pointer ? Attribute::Pointer : Attribute::Allocatable);
    else if (component.initial_value)
      copyBytes(object + component.offset, component.initial_value,
                component.elements() * elementBytes(component));
    else
      forEachNested(component, object, initialize);
  }
  for (const ProcedureComponent& component : type.procedure_components)
    *reinterpret_cast<void**>(object + component.offset) = component.initial_value;
}

void destroy(char* object, const DerivedType& type, Place place) {
  if (type.needs_no_destruction) return;
  for (const Component& component : type.components) {
    if (component.genre == Genre::Allocatable)
      discard(withOwnDescription(component, object), place);
    forEachNested(component, object,
                  [&](char* inner, const DerivedType& its) { destroy(inner, its, place); });
  }
}

void unshare(char* object, const DerivedType& type, Place place) {
  if (type.needs_no_destruction) return;
  for (const Component& component : type.components) {
    forEachNested(component, object,
                  [&](char* inner, const DerivedType& its) { unshare(inner, its, place); });
    if (component.genre != Genre::Allocatable) continue;
    Descriptor& array = withOwnDescription(component, object);
    const char* shared = array.base;
    if (!shared) continue;
    allocateStorage(array, place);
    copyBytes(array.base, shared, array.size() * array.element_bytes);
    unshareElements(array, place);
  }
}

}  // namespace

void describeComponent(const Component& component, const char* object, Descriptor& view) {
  establish(component, view, Attribute::Other);
  for (int i = 0; i < component.rank; i++) view.dim(i) = component.dim(i);
  view.makeContiguous();
  view.base = const_cast<char*>(object) + component.offset;
}

void initializeElements(const Descriptor& array) {
  const DerivedType* type = array.derived();
  if (!type) return;
  for (int64_t i = 0, count = array.size(); i < count; i++) initialize(array.at(i), *type);
}

void destroyElements(const Descriptor& array, Place place) {
  const DerivedType* type = array.derived();
  if (!array.base || isFlat(type)) return;
  for (int64_t i = 0, count = array.size(); i < count; i++) destroy(array.at(i), *type, place);
}

void unshareElements(const Descriptor& array, Place place) {
  const DerivedType* type = array.derived();
  if (isFlat(type)) return;
  for (int64_t i = 0, count = array.size(); i < count; i++) unshare(array.at(i), *type, place);
}

void deallocate(Descriptor& array, Place place) {
  finalizeElements(array, place);
  discard(array, place);
}

void discard(Descriptor& array, Place place) {
  destroyElements(array, place);
  free(array.base);
  array.base = nullptr;
}

extern "C" {

// Flang calls this for the result of every function of derived type, needed or not.
[[gnu::always_inline]] void _FortranAInitialize(const Descriptor& array, const char* /*file*/,
                                                int /*line*/) {
  if (const DerivedType* type = array.derived(); type && !type->needs_no_initialization)
    initializeElements(array);
}

// A private copy starts with its allocatable components allocated as the original's are.
void _FortranAInitializeClone(const Descriptor& clone, const Descriptor& original, const char* file,
                              int line) {
  for (int64_t i = 0, count = clone.size(); i < count; i++)
    copyBytes(clone.at(i), original.at(i), clone.element_bytes);
  unshareElements(clone, {file, line});
}

void _FortranAFinalize(const Descriptor& array, const char* file, int line) {
  finalizeElements(array, {file, line});
}

void _FortranADestroy(const Descriptor& array) {
  finalizeElements(array, {});
  destroyElements(array, {});
}

void _FortranADestroyWithoutFinalization(const Descriptor& array) { destroyElements(array, {}); }

}  // extern "C"

}  // namespace ferry::fortranrt
