// <math.h> for either precision, for the device runtime's own use.
#pragma once

#include "device/openmp/primitives.h"

namespace ferry::devicert {

template <typename T>
struct Real;

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define FERRY_UNARY(T, name, f) \
  FERRY_INLINE static T name(T x) { return __builtin_##name##f(x); }
#define FERRY_BINARY(T, name, f) \
  FERRY_INLINE static T name(T x, T y) { return __builtin_##name##f(x, y); }

#define FERRY_REAL(T, f)                                                             \
  template <>                                                                        \
  struct Real<T> {                                                                   \
    FERRY_UNARY(T, sqrt, f)                                                          \
    FERRY_UNARY(T, exp, f)                                                           \
    FERRY_UNARY(T, log, f)                                                           \
    FERRY_UNARY(T, log1p, f)                                                         \
    FERRY_UNARY(T, sin, f)                                                           \
    FERRY_UNARY(T, cos, f)                                                           \
    FERRY_UNARY(T, tan, f)                                                           \
    FERRY_UNARY(T, sinh, f)                                                          \
    FERRY_UNARY(T, cosh, f)                                                          \
    FERRY_UNARY(T, asinh, f)                                                         \
    FERRY_BINARY(T, atan2, f)                                                        \
    FERRY_BINARY(T, hypot, f)                                                        \
    FERRY_BINARY(T, fmod, f)                                                         \
    FERRY_BINARY(T, remainder, f)                                                    \
    FERRY_INLINE static T ldexp(T x, int32_t n) { return __builtin_ldexp##f(x, n); } \
    FERRY_INLINE static int32_t ilogb(T x) { return __builtin_ilogb##f(x); }         \
  };
// NOLINTEND(bugprone-macro-parentheses)

FERRY_REAL(double, )
FERRY_REAL(float, f)

template <typename T>
FERRY_INLINE T magnitude(T x) {
  return __builtin_elementwise_abs(x);
}

template <typename T>
FERRY_INLINE T copySign(T size, T sign) {
  return __builtin_elementwise_copysign(size, sign);
}

}  // namespace ferry::devicert
