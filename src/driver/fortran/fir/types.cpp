#include "driver/fortran/fir/types.h"

#include <algorithm>
#include <array>

namespace ferry::driver::fir {
namespace {

bool isWrapper(std::string_view type) {
  static constexpr std::array kWrappers = {"!fir.ref<", "!fir.box<",   "!fir.heap<",
                                           "!fir.ptr<", "!fir.class<", "!fir.llvm_ptr<"};
  return std::ranges::any_of(kWrappers, [&](const char* name) { return type.starts_with(name); });
}

struct Shaped {
  size_t rank = 0;
  std::string element;
};

// Takes the extents off "?x8xf64".
Shaped splitShape(std::string_view type) {
  std::string value = valueType(type);
  if (!value.starts_with("!fir.array<") && !value.starts_with("!hlfir.expr<")) return {0, value};
  Shaped shaped{0, pointee(value)};
  while (shaped.element.find_first_of("?0123456789") == 0) {
    shaped.element.erase(0, shaped.element.find('x') + 1);
    shaped.rank++;
  }
  return shaped;
}

}  // namespace

std::string pointee(std::string_view type) {
  size_t start = type.find('<') + 1;
  std::string_view inner = type.substr(start, type.size() - start - 1);
  constexpr std::string_view kVolatile = ", volatile";
  if (inner.ends_with(kVolatile)) inner.remove_suffix(kVolatile.size());
  return std::string(inner);
}

std::string valueType(std::string_view type) {
  return isWrapper(type) ? valueType(pointee(type)) : std::string(type);
}

std::string elementType(std::string_view type) { return splitShape(type).element; }

size_t rankOf(std::string_view type) { return splitShape(type).rank; }

bool isNumeric(std::string_view type) {
  return !type.starts_with('!') || type.starts_with("!fir.logical<");
}

bool isDescriptorReference(std::string_view type) {
  return type.starts_with("!fir.ref<!fir.box<") || type.starts_with("!fir.ref<!fir.class<");
}

}  // namespace ferry::driver::fir
