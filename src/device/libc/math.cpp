// The functions of <math.h> that take pointers or return integers, in terms of those that
// compiler/passes/gpu/libraries/link_math.cpp finds in the vendors' libraries.
#include "device/libc/real.h"

namespace ferry::devicert {
namespace {

template <typename T>
FERRY_INLINE T splitInteger(T x, T* whole) {
  *whole = __builtin_elementwise_trunc(x);
  return copySign(__builtin_isinf(x) ? T(0) : x - *whole, x);
}

template <typename T>
FERRY_INLINE T splitExponent(T x, int32_t* exponent) {
  bool ordinary = x != 0 && __builtin_isfinite(x);
  *exponent = ordinary ? Real<T>::ilogb(x) + 1 : 0;
  return Real<T>::ldexp(x, -*exponent);
}

// The standard asks for the quotient's sign and its lowest three bits.
template <typename T>
FERRY_INLINE T remainderAndQuotient(T x, T y, int32_t* quotient) {
  T reduced = Real<T>::fmod(magnitude(x), 8 * magnitude(y));
  T rest = Real<T>::remainder(reduced, magnitude(y));
  T times = __builtin_elementwise_round((reduced - rest) / magnitude(y));
  int32_t bits = __builtin_isfinite(times) ? int32_t(times) : 0;
  *quotient = (x < 0) == (y < 0) ? bits : -bits;
  return __builtin_signbit(x) ? -rest : rest;
}

FERRY_INLINE int32_t clampExponent(int64_t exponent) {
  return int32_t(min<int64_t>(max<int64_t>(exponent, INT32_MIN), INT32_MAX));
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define FERRY_REAL_FUNCTIONS(T, f)                                                           \
  T modf##f(T x, T* whole) { return splitInteger(x, whole); }                                \
  T frexp##f(T x, int32_t* exponent) { return splitExponent(x, exponent); }                  \
  T remquo##f(T x, T y, int32_t* quotient) { return remainderAndQuotient(x, y, quotient); }  \
  void sincos##f(T x, T* sine, T* cosine) {                                                  \
    *sine = Real<T>::sin(x);                                                                 \
    *cosine = Real<T>::cos(x);                                                               \
  }                                                                                          \
  T scalbln##f(T x, int64_t exponent) { return Real<T>::ldexp(x, clampExponent(exponent)); } \
  int64_t lround##f(T x) { return int64_t(__builtin_elementwise_round(x)); }                 \
  int64_t llround##f(T x) { return lround##f(x); }                                           \
  int64_t lrint##f(T x) { return int64_t(__builtin_elementwise_rint(x)); }                   \
  int64_t llrint##f(T x) { return lrint##f(x); }                                             \
  T nan##f(const char*) { return T(__builtin_nan("")); }
// NOLINTEND(bugprone-macro-parentheses)

extern "C" {
FERRY_REAL_FUNCTIONS(double, )
FERRY_REAL_FUNCTIONS(float, f)
}

}  // namespace ferry::devicert
