#include "device/fortran/special_procedures.h"

#include "device/fortran/derived.h"

namespace ferry::fortranrt {
namespace {

using Genre = Component::Genre;

const SpecialProcedure* find(const DerivedType& type, int kind) {
  for (const SpecialProcedure& procedure : type.special_procedures)
    if (procedure.kind == kind) return &procedure;
  return nullptr;
}

void requireCode(const SpecialProcedure& procedure, Place place) {
  if (!procedure.address)
    fault(place,
          "a final procedure or a defined assignment was not compiled for the device; add '!$omp "
          "declare target' to it");
}

void* argument(const SpecialProcedure& procedure, int position, const Descriptor& value) {
  return procedure.descriptor_arguments >> position & 1 ? const_cast<Descriptor*>(&value)
                                                        : static_cast<void*>(value.base);
}

struct Element : LocalDescriptor {
  Element(char* address, const DerivedType& type) : LocalDescriptor(Type::Derived, type.bytes, 0) {
    base = address;
    setDerived(&type);
  }
};

void callFinal(const SpecialProcedure& procedure, const Descriptor& value, Place place) {
  requireCode(procedure, place);
  reinterpret_cast<void (*)(void*)>(procedure.address)(argument(procedure, 0, value));
}

void callOwnFinal(const Descriptor& array, const DerivedType& type, Place place) {
  const SpecialProcedure* whole = find(type, SpecialProcedure::ScalarFinal + array.rank);
  if (!whole) whole = find(type, SpecialProcedure::AssumedRankFinal);
  if (whole) return callFinal(*whole, array, place);
  if (const SpecialProcedure* each = find(type, SpecialProcedure::ElementalFinal))
    for (int64_t i = 0, count = array.size(); i < count; i++)
      callFinal(*each, Element(array.at(i), type), place);
}

Descriptor& descriptorAt(char* address) { return *reinterpret_cast<Descriptor*>(address); }

// A component's own type may have an assignment bound to it.
void assignComponent(const Descriptor& to, const Descriptor& from, const DerivedType& type,
                     Place place) {
  const SpecialProcedure* defined =
      to.rank == 0 ? find(type, SpecialProcedure::ScalarAssignment) : nullptr;
  if (!defined || !defined->is_type_bound)
    defined = find(type, SpecialProcedure::ElementalAssignment);
  if (!defined || !defined->is_type_bound) return assignComponents(to, from, place);
  requireCode(*defined, place);
  for (int64_t i = 0, count = to.size(); i < count; i++) {
    Element left(to.at(i), type), right(from.at(i), type);
    reinterpret_cast<void (*)(void*, void*)>(defined->address)(argument(*defined, 0, left),
                                                               argument(*defined, 1, right));
  }
}

void assignAllocatable(Descriptor& to, const Descriptor& from, const DerivedType* type,
                       Place place) {
  discard(to, place);
  if (!from.base) return;
  to.copyTypeFrom(from);
  to.setDerived(type);
  for (int i = 0; i < to.rank; i++) to.dim(i) = from.dim(i);
  allocateStorage(to, place);
  if (!type) return copyBytes(to.base, from.base, to.size() * to.element_bytes);
  initializeElements(to);
  assignComponent(to, from, *type, place);
}

void assignElement(char* to, char* from, const DerivedType& type, Place place) {
  for (const Component& component : type.components) {
    const DerivedType* inner = component.derived.begin();
    char *left = to + component.offset, *right = from + component.offset;
    if (component.genre == Genre::Allocatable) {
      assignAllocatable(descriptorAt(left), descriptorAt(right), inner, place);
    } else if (component.genre == Genre::Pointer) {
      copyBytes(left, right, sizeof(Descriptor) + component.rank * sizeof(Dimension));
      descriptorAt(left).setDerived(descriptorAt(right).derived());
    } else {
      LocalDescriptor part(Type::Derived, 0, 0), value(Type::Derived, 0, 0);
      describeComponent(component, to, part);
      describeComponent(component, from, value);
      if (inner)
        assignComponent(part, value, *inner, place);
      else
        copyBytes(left, right, part.size() * part.element_bytes);
    }
  }
  for (const ProcedureComponent& component : type.procedure_components)
    copyBytes(to + component.offset, from + component.offset, sizeof(void*));
}

}  // namespace

// First its own, then those of its components, and last those of its parent.
void runFinalProcedures(const Descriptor& array, const DerivedType& type, Place place) {
  if (type.needs_no_finalization) return;
  callOwnFinal(array, type, place);
  LocalDescriptor part(Type::Derived, 0, 0);
  for (const Component* component = type.components.begin() + type.has_parent;
       component != type.components.end(); component++) {
    const DerivedType* inner = component->derived.begin();
    if (!inner || component->genre == Genre::Pointer) continue;
    for (int64_t i = 0, count = array.size(); i < count; i++) {
      bool in_place = component->genre == Genre::Data;
      if (in_place) describeComponent(*component, array.at(i), part);
      const Descriptor& value = in_place ? part : descriptorAt(array.at(i) + component->offset);
      if (value.base) runFinalProcedures(value, *inner, place);
    }
  }
  if (!type.has_parent) return;
  const DerivedType& parent = *type.components.begin()->derived.begin();
  part = LocalDescriptor(Type::Derived, parent.bytes, array.rank);
  part.base = array.base;
  for (int i = 0; i < array.rank; i++) part.dim(i) = array.dim(i);
  part.setDerived(&parent);
  runFinalProcedures(part, parent, place);
}

void assignComponents(const Descriptor& to, const Descriptor& from, Place place) {
  for (int64_t i = 0, count = to.size(); i < count; i++)
    assignElement(to.at(i), from.at(i), *to.derived(), place);
}

}  // namespace ferry::fortranrt
