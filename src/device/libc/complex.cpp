// <complex.h>, which <complex> calls too, and the compiler's helpers for multiplying and dividing.
// The inverse functions and the tangent use Kahan's formulas, which keep to the right side of each
// branch cut and do not cancel near zero.
#include "device/libc/real.h"

namespace ferry::devicert {
namespace {

template <typename T>
struct Complex {
  T re;
  T im;
};

template <typename T>
constexpr T kInfinity = T(__builtin_inf());

template <typename T>
FERRY_INLINE bool isInfinite(Complex<T> z) {
  return __builtin_isinf(z.re) || __builtin_isinf(z.im);
}

template <typename T>
FERRY_INLINE bool isAllNan(Complex<T> z) {
  return __builtin_isnan(z.re) && __builtin_isnan(z.im);
}

// Where an infinite number points, in ones and zeros. A finite one only loses its NaNs.
template <typename T>
FERRY_INLINE Complex<T> direction(Complex<T> z) {
  auto part = [infinite = isInfinite(z)](T x) {
    return infinite || __builtin_isnan(x) ? copySign(T(__builtin_isinf(x)), x) : x;
  };
  return {part(z.re), part(z.im)};
}

template <typename T>
FERRY_INLINE Complex<T> product(Complex<T> a, Complex<T> b) {
  return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

template <typename T>
FERRY_INLINE Complex<T> scaled(Complex<T> z, T factor) {
  return {z.re * factor, z.im * factor};
}

template <typename T>
FERRY_INLINE Complex<T> conjugate(Complex<T> z) {
  return {z.re, -z.im};
}

template <typename T>
FERRY_INLINE Complex<T> timesI(Complex<T> z) {
  return {-z.im, z.re};
}

template <typename T>
FERRY_INLINE Complex<T> overI(Complex<T> z) {
  return {z.im, -z.re};
}

// C wants an infinite factor to give an infinite product, where the plain formula gives NaNs.
template <typename T>
FERRY_INLINE Complex<T> multiply(Complex<T> a, Complex<T> b) {
  Complex<T> plain = product(a, b);
  if (!isAllNan(plain) || !(isInfinite(a) || isInfinite(b))) return plain;
  return scaled(product(direction(a), direction(b)), kInfinity<T>);
}

// Smith's method, which never squares the divisor.
template <typename T>
FERRY_INLINE Complex<T> divide(Complex<T> a, Complex<T> b) {
  bool swap = magnitude(b.re) < magnitude(b.im);
  Complex<T> top = swap ? overI(a) : a;
  Complex<T> bottom = swap ? overI(b) : b;
  T ratio = bottom.im / bottom.re;
  T size = bottom.re + bottom.im * ratio;
  Complex<T> plain = {(top.re + top.im * ratio) / size, (top.im - top.re * ratio) / size};
  if (!isAllNan(plain)) return plain;
  if (b.re == 0 && b.im == 0) return scaled(a, copySign(kInfinity<T>, b.re));
  if (isInfinite(a) == isInfinite(b)) return plain;
  return scaled(product(direction(a), conjugate(direction(b))),
                isInfinite(a) ? kInfinity<T> : T(0));
}

template <typename T>
FERRY_INLINE Complex<T> exp(Complex<T> z) {
  T size = Real<T>::exp(z.re);
  if (z.im == 0) return {size, z.im};
  return {size * Real<T>::cos(z.im), size * Real<T>::sin(z.im)};
}

template <typename T>
FERRY_INLINE Complex<T> log(Complex<T> z) {
  T size = Real<T>::hypot(z.re, z.im);
  T large = max(magnitude(z.re), magnitude(z.im));
  T small = min(magnitude(z.re), magnitude(z.im));
  bool near_one = size > T(0.7) && size < T(1.4);
  return {
      near_one ? Real<T>::log1p((large - 1) * (large + 1) + small * small) / 2 : Real<T>::log(size),
      Real<T>::atan2(z.im, z.re)};
}

template <typename T>
FERRY_INLINE Complex<T> sqrt(Complex<T> z) {
  if (__builtin_isinf(z.im)) return {kInfinity<T>, z.im};
  if (z.re == 0 && z.im == 0) return {0, z.im};
  T larger = Real<T>::sqrt(magnitude(z.re) / 2 + Real<T>::hypot(z.re / 2, z.im / 2));
  T smaller = magnitude(z.im) / (2 * larger);
  return z.re >= 0 ? Complex<T>{larger, copySign(smaller, z.im)}
                   : Complex<T>{smaller, copySign(larger, z.im)};
}

template <typename T>
FERRY_INLINE Complex<T> pow(Complex<T> base, Complex<T> exponent) {
  if (exponent.re == 0 && exponent.im == 0) return {1, 0};
  if (base.re == 0 && base.im == 0 && exponent.re > 0) return {0, 0};
  return exp(multiply(exponent, log(base)));
}

template <typename T>
FERRY_INLINE Complex<T> sinh(Complex<T> z) {
  if (z.im == 0) return {Real<T>::sinh(z.re), z.im};
  return {Real<T>::sinh(z.re) * Real<T>::cos(z.im), Real<T>::cosh(z.re) * Real<T>::sin(z.im)};
}

template <typename T>
FERRY_INLINE Complex<T> cosh(Complex<T> z) {
  if (z.im == 0) return {Real<T>::cosh(z.re), z.im * copySign(T(1), z.re)};
  return {Real<T>::cosh(z.re) * Real<T>::cos(z.im), Real<T>::sinh(z.re) * Real<T>::sin(z.im)};
}

template <typename T>
FERRY_INLINE Complex<T> tanh(Complex<T> z) {
  T tangent = Real<T>::tan(z.im);
  T secant2 = 1 + tangent * tangent;
  if (magnitude(z.re) > 20)
    return {copySign(T(1), z.re), 4 * tangent / secant2 * Real<T>::exp(-2 * magnitude(z.re))};
  T sine = Real<T>::sinh(z.re);
  T bottom = 1 + secant2 * sine * sine;
  return {secant2 * Real<T>::sqrt(1 + sine * sine) * sine / bottom, tangent / bottom};
}

template <typename T>
FERRY_INLINE Complex<T> asin(Complex<T> z) {
  Complex<T> below = sqrt(Complex<T>{1 - z.re, -z.im});
  Complex<T> above = sqrt(Complex<T>{1 + z.re, z.im});
  return {Real<T>::atan2(z.re, product(below, above).re),
          Real<T>::asinh(product(conjugate(below), above).im)};
}

template <typename T>
FERRY_INLINE Complex<T> acos(Complex<T> z) {
  Complex<T> below = sqrt(Complex<T>{1 - z.re, -z.im});
  Complex<T> above = sqrt(Complex<T>{1 + z.re, z.im});
  return {2 * Real<T>::atan2(below.re, above.re),
          Real<T>::asinh(product(conjugate(above), below).im)};
}

template <typename T>
FERRY_INLINE Complex<T> acosh(Complex<T> z) {
  Complex<T> angle = acos(z);
  return {magnitude(angle.im), copySign(angle.re, z.im)};
}

template <typename T>
FERRY_INLINE Complex<T> atanh(Complex<T> z) {
  T x = magnitude(z.re);
  return {copySign(Real<T>::log1p(4 * x / ((1 - x) * (1 - x) + z.im * z.im)) / 4, z.re),
          Real<T>::atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}

template <typename T>
FERRY_INLINE Complex<T> project(Complex<T> z) {
  return isInfinite(z) ? Complex<T>{kInfinity<T>, copySign(T(0), z.im)} : z;
}

}  // namespace

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type.
#define FERRY_COMPLEX_UNARY(T, name, expression)           \
  _Complex T name(_Complex T argument) {                   \
    Complex<T> z = {__real__ argument, __imag__ argument}; \
    z = expression;                                        \
    return __builtin_complex(z.re, z.im);                  \
  }

#define FERRY_COMPLEX_FUNCTIONS(T, f, letter)                                  \
  _Complex T __mul##letter##c3(T a, T b, T c, T d) {                           \
    Complex<T> z = multiply<T>({a, b}, {c, d});                                \
    return __builtin_complex(z.re, z.im);                                      \
  }                                                                            \
  _Complex T __div##letter##c3(T a, T b, T c, T d) {                           \
    Complex<T> z = divide<T>({a, b}, {c, d});                                  \
    return __builtin_complex(z.re, z.im);                                      \
  }                                                                            \
  _Complex T cpow##f(_Complex T a, _Complex T b) {                             \
    Complex<T> z = pow<T>({__real__ a, __imag__ a}, {__real__ b, __imag__ b}); \
    return __builtin_complex(z.re, z.im);                                      \
  }                                                                            \
  T creal##f(_Complex T z) { return __real__ z; }                              \
  T cimag##f(_Complex T z) { return __imag__ z; }                              \
  T cabs##f(_Complex T z) { return Real<T>::hypot(__real__ z, __imag__ z); }   \
  T carg##f(_Complex T z) { return Real<T>::atan2(__imag__ z, __real__ z); }   \
  FERRY_COMPLEX_UNARY(T, conj##f, conjugate(z))                                \
  FERRY_COMPLEX_UNARY(T, cproj##f, project(z))                                 \
  FERRY_COMPLEX_UNARY(T, cexp##f, exp(z))                                      \
  FERRY_COMPLEX_UNARY(T, clog##f, log(z))                                      \
  FERRY_COMPLEX_UNARY(T, csqrt##f, sqrt(z))                                    \
  FERRY_COMPLEX_UNARY(T, csinh##f, sinh(z))                                    \
  FERRY_COMPLEX_UNARY(T, ccosh##f, cosh(z))                                    \
  FERRY_COMPLEX_UNARY(T, ctanh##f, tanh(z))                                    \
  FERRY_COMPLEX_UNARY(T, csin##f, overI(sinh(timesI(z))))                      \
  FERRY_COMPLEX_UNARY(T, ccos##f, cosh(timesI(z)))                             \
  FERRY_COMPLEX_UNARY(T, ctan##f, overI(tanh(timesI(z))))                      \
  FERRY_COMPLEX_UNARY(T, casin##f, asin(z))                                    \
  FERRY_COMPLEX_UNARY(T, cacos##f, acos(z))                                    \
  FERRY_COMPLEX_UNARY(T, catan##f, overI(atanh(timesI(z))))                    \
  FERRY_COMPLEX_UNARY(T, casinh##f, overI(asin(timesI(z))))                    \
  FERRY_COMPLEX_UNARY(T, cacosh##f, acosh(z))                                  \
  FERRY_COMPLEX_UNARY(T, catanh##f, atanh(z))
// NOLINTEND(bugprone-macro-parentheses)

// C++ has _Complex as an extension, with C's calling convention.
extern "C" {
FERRY_COMPLEX_FUNCTIONS(double, , d)
FERRY_COMPLEX_FUNCTIONS(float, f, s)
}

}  // namespace ferry::devicert
