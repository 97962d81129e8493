// Where a FORALL or a WHERE keeps values, or the places to assign them to, whose number and shapes
// it cannot tell beforehand.
#include "device/fortran/derived.h"

namespace ferry::fortranrt {

struct SavedValues {
  Place place;
  bool owns_data;
  int64_t count = 0;
  Descriptor** entries = nullptr;
};

namespace {

SavedValues* create(Place place, bool owns_data) {
  auto* list = reinterpret_cast<SavedValues*>(allocateBytes(sizeof(SavedValues), place));
  *list = {place, owns_data};
  return list;
}

void push(SavedValues& list, const Descriptor& value) {
  // The room doubles whenever it is full.
  if ((list.count & (list.count - 1)) == 0) {
    char* room = allocateBytes((2 * list.count + 1) * sizeof(void*), list.place);
    copyBytes(room, reinterpret_cast<char*>(list.entries), list.count * sizeof(void*));
    free(static_cast<void*>(list.entries));
    list.entries = reinterpret_cast<Descriptor**>(room);
  }
  char* bytes = allocateBytes(value.bytes(), list.place);
  copyBytes(bytes, reinterpret_cast<const char*>(&value), value.bytes());
  Descriptor& entry = *(list.entries[list.count++] = reinterpret_cast<Descriptor*>(bytes));
  if (!list.owns_data) return;
  allocateStorage(entry, list.place);
  for (int64_t i = 0, count = value.size(); i < count; i++)
    copyBytes(entry.at(i), value.at(i), value.element_bytes);
  unshareElements(entry, list.place);
}

void fetch(const SavedValues& list, uint64_t index, Descriptor& result) {
  const Descriptor& entry = *list.entries[index];
  copyBytes(reinterpret_cast<char*>(&result), reinterpret_cast<const char*>(&entry), entry.bytes());
}

void destroy(SavedValues* list) {
  for (int64_t i = 0; i < list->count; i++) {
    if (list->owns_data) discard(*list->entries[i], list->place);
    free(list->entries[i]);
  }
  free(static_cast<void*>(list->entries));
  free(list);
}

}  // namespace

extern "C" {

SavedValues* _FortranACreateValueStack(const char* file, int line) {
  return create({file, line}, /*owns_data=*/true);
}
SavedValues* _FortranACreateDescriptorStack(const char* file, int line) {
  return create({file, line}, /*owns_data=*/false);
}

void _FortranAPushValue(SavedValues* list, const Descriptor& value) { push(*list, value); }
void _FortranAPushDescriptor(SavedValues* list, const Descriptor& value) { push(*list, value); }

void _FortranAValueAt(SavedValues* list, uint64_t index, Descriptor& result) {
  fetch(*list, index, result);
}
void _FortranADescriptorAt(SavedValues* list, uint64_t index, Descriptor& result) {
  fetch(*list, index, result);
}

void _FortranADestroyValueStack(SavedValues* list) { destroy(list); }
void _FortranADestroyDescriptorStack(SavedValues* list) { destroy(list); }

}  // extern "C"

}  // namespace ferry::fortranrt
