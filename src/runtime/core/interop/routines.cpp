// The omp_get_interop_* routines.
#include "runtime/core/export.h"
#include "runtime/core/fatal.h"
#include "runtime/core/interop/object.h"

namespace ferry::runtime::interop {
namespace {

enum Code : int {
  kNoValue = 1,
  kSuccess = 0,
  kEmpty = -1,
  kOutOfRange = -2,
  kTypeInt = -3,
  kTypePointer = -4,
  kTypeString = -5,
  kOther = -6,
};

bool inRange(Property which) {
  return which >= Property::TargetSync && which <= Property::RuntimeId;
}

template <typename Wanted>
Code read(Object* object, Property which, Wanted& result) {
  if (!object) return kEmpty;
  if (!inRange(which)) return kOutOfRange;
  Value value = guarded([&] { return object->property(which); });
  constexpr Code kByAlternative[] = {kNoValue, kTypeInt, kTypePointer, kTypeString};
  if (!std::holds_alternative<Wanted>(value)) return kByAlternative[value.index()];
  result = std::get<Wanted>(value);
  return kSuccess;
}

template <typename Wanted>
Wanted get(Object* object, Property which, int* code) {
  Wanted result{};
  Code outcome = read(object, which, result);
  if (code) *code = outcome;
  return result;
}

}  // namespace

// Ferry adds no properties of its own.
FERRY_EXPORT int omp_get_num_interop_properties(Object* /*object*/) { return 0; }

FERRY_EXPORT intptr_t omp_get_interop_int(Object* object, Property which, int* code) {
  return get<intptr_t>(object, which, code);
}

FERRY_EXPORT void* omp_get_interop_ptr(Object* object, Property which, int* code) {
  return get<void*>(object, which, code);
}

FERRY_EXPORT const char* omp_get_interop_str(Object* object, Property which, int* code) {
  return get<const char*>(object, which, code);
}

FERRY_EXPORT const char* omp_get_interop_name(Object* /*object*/, Property which) {
  constexpr const char* kNames[] = {"fr_id",       "fr_name",        "vendor",
                                    "vendor_name", "device_num",     "platform",
                                    "device",      "device_context", "targetsync"};
  return inRange(which) ? kNames[-1 - static_cast<int>(which)] : nullptr;
}

FERRY_EXPORT const char* omp_get_interop_type_desc(Object* object, Property which) {
  return object && inRange(which) ? object->typeName(which) : nullptr;
}

FERRY_EXPORT const char* omp_get_interop_rc_desc(Object* /*object*/, Code code) {
  switch (code) {
    case kNoValue: return "the property has no value on this device";
    case kSuccess: return "success";
    case kEmpty: return "the object is omp_interop_none";
    case kOutOfRange: return "there is no such property";
    case kTypeInt: return "the property is an integer: use omp_get_interop_int";
    case kTypePointer: return "the property is a pointer: use omp_get_interop_ptr";
    case kTypeString: return "the property is a string: use omp_get_interop_str";
    case kOther: return "another error";
  }
  return nullptr;
}

}  // namespace ferry::runtime::interop
