// The reductions that Flang does not inline: the rarer ones, and those whose DIM= is a variable.
#include "device/fortran/result.h"

extern "C" double sqrt(double);

namespace ferry::fortranrt {
namespace {

template <typename T>
constexpr T kHuge = static_cast<T>(~uint64_t{0} >> (65 - 8 * sizeof(T)));
template <>
constexpr float kHuge<float> = __FLT_MAX__;
template <>
constexpr double kHuge<double> = __DBL_MAX__;
template <typename T>
constexpr T kLowest = -kHuge<T> - (__is_integral(T) ? 1 : 0);

template <typename T, typename Combine>
T fold(const Descriptor& array, Line line, const Descriptor* mask, T value, Combine combine) {
  for (int64_t i = 0; i < line.count; i++)
    if (selects(mask, line[i])) value = combine(value, elementAt<T>(array, line[i]));
  return value;
}

// `start` gives the identity for a zero of the array's type.
template <typename Start, typename Combine>
void foldAlong(Descriptor& result, const Descriptor& array, int dim, const Descriptor* mask,
               Place place, Start start, Combine combine) {
  result.copyTypeFrom(array);
  allocateWithoutDimension(result, array, dim, place);
  withNumberType(array, place, [&]<typename T>(T zero) {
    for (int64_t i = 0, count = result.size(); i < count; i++)
      elementAt<T>(result, i) =
          fold<T>(array, lineAlong(array, dim, i), mask, start(zero), combine);
  });
}

// Scaled by the largest element, so that the squares neither overflow nor vanish.
template <typename Real>
Real norm2(const Descriptor& array, Line line) {
  double largest = fold<Real>(array, line, nullptr, 0, [](Real most, Real x) {
    return __builtin_fabs(x) <= most ? most : __builtin_fabs(x);
  });
  if (largest == 0 || !__builtin_isfinite(largest)) return largest;
  double sum = 0;
  for (int64_t i = 0; i < line.count; i++) {
    double ratio = elementAt<Real>(array, line[i]) / largest;
    sum += ratio * ratio;
  }
  return largest * sqrt(sum);
}

int64_t countTrue(const Descriptor& mask, Line line) {
  int64_t count = 0;
  for (int64_t i = 0; i < line.count; i++) count += selects(&mask, line[i]);
  return count;
}

// `verdict` turns the number of true elements of a line, and its length, into the result.
template <typename Verdict>
void countAlong(Descriptor& result, const Descriptor& mask, int dim, Place place, Verdict verdict) {
  allocateWithoutDimension(result, mask, dim, place);
  for (int64_t i = 0, count = result.size(); i < count; i++) {
    Line line = lineAlong(mask, dim, i);
    storeInteger(result.at(i), result.element_bytes, verdict(countTrue(mask, line), line.count));
  }
}

}  // namespace

extern "C" {

void _FortranASumDim(Descriptor& result, const Descriptor& array, int dim, const char* file,
                     int line, const Descriptor* mask) {
  foldAlong(
      result, array, dim, mask, {file, line}, [](auto zero) { return zero; },
      [](auto a, auto b) { return a + b; });
}

void _FortranAProductDim(Descriptor& result, const Descriptor& array, int dim, const char* file,
                         int line, const Descriptor* mask) {
  foldAlong(
      result, array, dim, mask, {file, line}, [](auto zero) { return zero + 1; },
      [](auto a, auto b) { return a * b; });
}

void _FortranAMaxvalDim(Descriptor& result, const Descriptor& array, int dim, const char* file,
                        int line, const Descriptor* mask) {
  foldAlong(
      result, array, dim, mask, {file, line}, []<typename T>(T) { return kLowest<T>; },
      [](auto a, auto b) { return b > a ? b : a; });
}

void _FortranAMinvalDim(Descriptor& result, const Descriptor& array, int dim, const char* file,
                        int line, const Descriptor* mask) {
  foldAlong(
      result, array, dim, mask, {file, line}, []<typename T>(T) { return kHuge<T>; },
      [](auto a, auto b) { return b < a ? b : a; });
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are a type and an operator.
#define FERRY_BIT_REDUCTION(name, T, identity, op)                                            \
  T _FortranA##name(const Descriptor& array, const char*, int, int, const Descriptor* mask) { \
    return fold<T>(array, whole(array), mask, identity, [](T a, T b) { return a op b; });     \
  }
// NOLINTEND(bugprone-macro-parentheses)

FERRY_BIT_REDUCTION(IAll4, int32_t, -1, &)
FERRY_BIT_REDUCTION(IAll8, int64_t, -1, &)
FERRY_BIT_REDUCTION(IAny4, int32_t, 0, |)
FERRY_BIT_REDUCTION(IAny8, int64_t, 0, |)
FERRY_BIT_REDUCTION(IParity4, int32_t, 0, ^)
FERRY_BIT_REDUCTION(IParity8, int64_t, 0, ^)

float _FortranANorm2_4(const Descriptor& array, const char* /*file*/, int /*line*/, int /*dim*/) {
  return norm2<float>(array, whole(array));
}

double _FortranANorm2_8(const Descriptor& array, const char* /*file*/, int /*line*/, int /*dim*/) {
  return norm2<double>(array, whole(array));
}

void _FortranANorm2Dim(Descriptor& result, const Descriptor& array, int dim, const char* file,
                       int line) {
  result.copyTypeFrom(array);
  allocateWithoutDimension(result, array, dim, {file, line});
  for (int64_t i = 0, count = result.size(); i < count; i++) {
    if (array.type == Type::Real4)
      elementAt<float>(result, i) = norm2<float>(array, lineAlong(array, dim, i));
    else
      elementAt<double>(result, i) = norm2<double>(array, lineAlong(array, dim, i));
  }
}

bool _FortranAParity(const Descriptor& mask, const char* /*file*/, int /*line*/, int /*dim*/) {
  return countTrue(mask, whole(mask)) % 2 != 0;
}

void _FortranAParityDim(Descriptor& result, const Descriptor& mask, int dim, const char* file,
                        int line) {
  countAlong(result, mask, dim, {file, line}, [](int64_t set, int64_t) { return set % 2; });
}

void _FortranAAllDim(Descriptor& result, const Descriptor& mask, int dim, const char* file,
                     int line) {
  countAlong(result, mask, dim, {file, line}, [](int64_t set, int64_t all) { return set == all; });
}

void _FortranAAnyDim(Descriptor& result, const Descriptor& mask, int dim, const char* file,
                     int line) {
  countAlong(result, mask, dim, {file, line}, [](int64_t set, int64_t) { return set > 0; });
}

void _FortranACountDim(Descriptor& result, const Descriptor& mask, int dim, int /*kind*/,
                       const char* file, int line) {
  countAlong(result, mask, dim, {file, line}, [](int64_t set, int64_t) { return set; });
}

}  // extern "C"

}  // namespace ferry::fortranrt
