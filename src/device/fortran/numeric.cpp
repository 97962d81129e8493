// Elemental intrinsics that are not part of C's math library.
#include "device/fortran/support.h"

extern "C" {
double fmod(double, double);
float fmodf(float, float);
double frexp(double, int*);
double ldexp(double, int);
double exp(double);
double erfc(double);
}

namespace ferry::fortranrt {
namespace {

template <typename Real>
constexpr int kDigits = sizeof(Real) == 4 ? __FLT_MANT_DIG__ : __DBL_MANT_DIG__;
template <typename Real>
constexpr Real kTiny = sizeof(Real) == 4 ? __FLT_MIN__ : __DBL_MIN__;

float remainderOf(float a, float p) { return fmodf(a, p); }
double remainderOf(double a, double p) { return fmod(a, p); }

template <typename Real>
Real modulo(Real a, Real p) {
  Real remainder = remainderOf(a, p);
  if (remainder == 0) return static_cast<Real>(__builtin_copysign(0.0, p));
  return (remainder < 0) != (p < 0) ? remainder + p : remainder;
}

// Every float is a double, so the model functions work in double precision and round once.
int exponentOf(double x) {
  int exponent = __INT_MAX__;
  if (__builtin_isfinite(x)) frexp(x, &exponent);
  return exponent;
}

double fractionOf(double x) {
  int exponent = 0;
  return __builtin_isfinite(x) ? frexp(x, &exponent) : __builtin_nan("");
}

double scaled(double x, int64_t power) {
  constexpr int64_t kBeyondAnyRange = 1 << 16;
  if (power > kBeyondAnyRange) power = kBeyondAnyRange;
  if (power < -kBeyondAnyRange) power = -kBeyondAnyRange;
  return ldexp(x, static_cast<int>(power));
}

template <typename Real>
Real spacing(Real x) {
  if (!__builtin_isfinite(x)) return __builtin_nanf("");
  auto gap = static_cast<Real>(scaled(1, exponentOf(x) - kDigits<Real>));
  return x == 0 || gap < kTiny<Real> ? kTiny<Real> : gap;
}

// Past the point where erfc underflows, a few terms of its continued fraction are exact.
double erfcScaled(double x) {
  constexpr double kRootOfPi = 1.7724538509055160273;
  if (x < 10) return exp(x * x) * erfc(x);
  double tail = x;
  for (int term = 16; term > 0; term--) tail = x + 0.5 * term / tail;
  return 1 / (kRootOfPi * tail);
}

template <typename Real>
struct Complex {
  Real re, im;

  Complex operator*(Complex other) const {
    return {re * other.re - im * other.im, re * other.im + im * other.re};
  }

  // Scaled first, so that the squares stay in range.
  Complex reciprocal() const {
    Real scale = (re < 0 ? -re : re) + (im < 0 ? -im : im);
    Real divisor = re / scale * re + im / scale * im;
    return {re / scale / divisor, -im / scale / divisor};
  }
};

template <typename Real, typename Native>
Native power(Native base, int64_t exponent) {
  Complex<Real> factor{__real__ base, __imag__ base};
  Complex<Real> product{1, 0};
  for (uint64_t rest = exponent < 0 ? -static_cast<uint64_t>(exponent) : exponent; rest != 0;
       rest /= 2) {
    if (rest % 2 != 0) product = product * factor;
    factor = factor * factor;
  }
  if (exponent < 0) product = product.reciprocal();
  return Native{product.re, product.im};
}

}  // namespace

extern "C" {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types.
#define FERRY_REAL_INTRINSICS(Real, kind)                                                     \
  Real _FortranAModReal##kind(Real a, Real p, const char*, int) { return remainderOf(a, p); } \
  Real _FortranAModuloReal##kind(Real a, Real p, const char*, int) { return modulo(a, p); }   \
  int32_t _FortranAExponent##kind##_4(Real x) { return exponentOf(x); }                       \
  int64_t _FortranAExponent##kind##_8(Real x) { return exponentOf(x); }                       \
  Real _FortranAFraction##kind(Real x) { return fractionOf(x); }                              \
  Real _FortranAScale##kind(Real x, int64_t i) { return scaled(x, i); }                       \
  Real _FortranASetExponent##kind(Real x, int64_t i) { return scaled(fractionOf(x), i); }     \
  Real _FortranASpacing##kind(Real x) { return spacing(x); }                                  \
  Real _FortranARRSpacing##kind(Real x) {                                                     \
    return scaled(__builtin_fabs(fractionOf(x)), kDigits<Real>);                              \
  }                                                                                           \
  Real _FortranAErfcScaled##kind(Real x) { return erfcScaled(x); }
// NOLINTEND(bugprone-macro-parentheses)

FERRY_REAL_INTRINSICS(float, 4)
FERRY_REAL_INTRINSICS(double, 8)

_Complex float _FortranAcpowi(_Complex float z, int32_t n) { return power<float>(z, n); }
_Complex float _FortranAcpowk(_Complex float z, int64_t n) { return power<float>(z, n); }
_Complex double _FortranAzpowi(_Complex double z, int32_t n) { return power<double>(z, n); }
_Complex double _FortranAzpowk(_Complex double z, int64_t n) { return power<double>(z, n); }

// NEAREST and the IEEE intrinsics signal exceptions, for which a kernel has no flags.
uint32_t _FortranAMapException(uint32_t exceptions) { return exceptions; }
void _FortranAferaiseexcept(uint32_t /*exceptions*/) {}

}  // extern "C"

}  // namespace ferry::fortranrt
