// FINDLOC, and the forms of MAXLOC and MINLOC that Flang does not inline.
#include "device/fortran/character.h"
#include "device/fortran/result.h"

namespace ferry::fortranrt {
namespace {

constexpr int64_t kNowhere = -1;

struct Search {
  const Descriptor& array;
  const Descriptor* mask;
  bool back;
  Place place;
};

bool isLogical(Type type) {
  return type == Type::Logical1 || (type >= Type::Logical2 && type <= Type::Logical8);
}

bool isInteger(Type type) { return type >= Type::Integer1 && type <= Type::Integer8; }

double realAt(const Descriptor& array, int64_t position, Place place) {
  double value = 0;
  withNumberType(array, place, [&]<typename T>(T) { value = elementAt<T>(array, position); });
  return value;
}

bool matches(const Search& search, int64_t position, const Descriptor& value) {
  const Descriptor& array = search.array;
  if (array.type == Type::Character)
    return compareText(textOf(array, position), textOf(value)) == 0;
  if (isLogical(array.type)) return selects(&array, position) == selects(&value, 0);
  if (isInteger(array.type) && isInteger(value.type))
    return integerAt(array, position) == integerAt(value, 0);
  return realAt(array, position, search.place) == realAt(value, 0, search.place);
}

// These two give an index into the line.
int64_t find(const Search& search, Line line, const Descriptor& value) {
  for (int64_t step = 0; step < line.count; step++) {
    int64_t i = search.back ? line.count - 1 - step : step;
    if (selects(search.mask, line[i]) && matches(search, line[i], value)) return i;
  }
  return kNowhere;
}

int64_t findExtreme(const Search& search, Line line, bool largest) {
  int64_t found = kNowhere;
  withNumberType(search.array, search.place, [&]<typename T>(T best) {
    for (int64_t step = 0; step < line.count; step++) {
      int64_t i = search.back ? line.count - 1 - step : step;
      if (!selects(search.mask, line[i])) continue;
      T value = elementAt<T>(search.array, line[i]);
      bool replaces_nan = __builtin_isnan(static_cast<double>(best)) &&
                          !__builtin_isnan(static_cast<double>(value));
      if (found != kNowhere && !replaces_nan && !(largest ? value > best : value < best)) continue;
      found = i;
      best = value;
    }
  });
  return found;
}

void storeSubscripts(Descriptor& result, const Search& search, int64_t position) {
  allocateVector(result, search.array.rank, search.place);
  for (int i = 0; i < search.array.rank; i++) {
    int64_t extent = search.array.dim(i).extent;
    storeInteger(result.at(i), result.element_bytes,
                 position == kNowhere ? 0 : position % extent + 1);
    if (position != kNowhere) position /= extent;
  }
}

template <typename Find>
void searchAlong(Descriptor& result, const Search& search, int dim, Find find_in) {
  allocateWithoutDimension(result, search.array, dim, search.place);
  for (int64_t i = 0, count = result.size(); i < count; i++)
    storeInteger(result.at(i), result.element_bytes, find_in(lineAlong(search.array, dim, i)) + 1);
}

}  // namespace

// The caller has given each result its integer type, so KIND= is not needed.
extern "C" {

void _FortranAFindloc(Descriptor& result, const Descriptor& array, const Descriptor& value,
                      int /*kind*/, const char* file, int line, const Descriptor* mask, bool back) {
  Search search{array, mask, back, {file, line}};
  storeSubscripts(result, search, find(search, whole(array), value));
}

void _FortranAFindlocDim(Descriptor& result, const Descriptor& array, const Descriptor& value,
                         int /*kind*/, int dim, const char* file, int line, const Descriptor* mask,
                         bool back) {
  Search search{array, mask, back, {file, line}};
  searchAlong(result, search, dim, [&](Line along) { return find(search, along, value); });
}

#define FERRY_EXTREME_OF(name, largest)                                                    \
  void _FortranA##name(Descriptor& result, const Descriptor& array, int, const char* file, \
                       int line, const Descriptor* mask, bool back) {                      \
    Search search{array, mask, back, {file, line}};                                        \
    storeSubscripts(result, search, findExtreme(search, whole(array), largest));           \
  }

#define FERRY_EXTREME(name, largest)                                                         \
  FERRY_EXTREME_OF(name##Integer4, largest)                                                  \
  FERRY_EXTREME_OF(name##Integer8, largest)                                                  \
  FERRY_EXTREME_OF(name##Real4, largest)                                                     \
  FERRY_EXTREME_OF(name##Real8, largest)                                                     \
  void _FortranA##name##Dim(Descriptor& result, const Descriptor& array, int, int dim,       \
                            const char* file, int line, const Descriptor* mask, bool back) { \
    Search search{array, mask, back, {file, line}};                                          \
    searchAlong(result, search, dim,                                                         \
                [&](Line along) { return findExtreme(search, along, largest); });            \
  }

FERRY_EXTREME(Maxloc, true)
FERRY_EXTREME(Minloc, false)

}  // extern "C"

}  // namespace ferry::fortranrt
