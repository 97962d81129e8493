// exp, log, sin and cos on vectors, inlined into cpu kernels by
// compiler/passes/cpu/vectors/vector_math.cpp.
//
// The C library's vector forms of these four are off by up to four units in the last place, where
// a GPU's are off by one or two. Each function here reduces its argument to a short interval, and
// sums a Taylor series. A lane's result depends on nothing but its own argument.
#include <cstdint>

namespace {

template <typename Real>
struct Format;

// The parts of a constant add up to it, to two or three times the precision.
template <>
struct Format<double> {
  using Integer = int64_t;
  static constexpr int kFraction = 52, kBias = 1023;
  static constexpr double kLog2[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
  static constexpr double kHalfPi[] = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54,
                                       -0x1.f1976b7ed8fbcp-110};
  static constexpr double kExpIsZero = -746, kExpIsInfinite = 710, kLargestAngle = 0x1p28;
  static constexpr int kExpTerms = 12, kLogTerms = 10, kSineTerms = 8;
};

template <>
struct Format<float> {
  using Integer = int32_t;
  static constexpr int kFraction = 23, kBias = 127;
  static constexpr float kLog2[] = {0x1.62e4p-1F, 0x1.7f7d1cp-20F};
  static constexpr float kHalfPi[] = {0x1.921fb6p0F, -0x1.777a5cp-25F, -0x1.ee59dap-50F};
  static constexpr float kExpIsZero = -104, kExpIsInfinite = 89, kLargestAngle = 0x1p15F;
  static constexpr int kExpTerms = 6, kLogTerms = 4, kSineTerms = 5;
};

constexpr long double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
constexpr long double expTerm(int n) { return 1 / factorial(n + 2); }
constexpr long double logTerm(int n) { return 2.0L / (2 * n + 3); }
constexpr long double sineTerm(int n) { return (n % 2 ? 1 : -1) / factorial(2 * n + 3); }
constexpr long double cosineTerm(int n) { return (n % 2 ? 1 : -1) / factorial(2 * n + 2); }

template <typename Real, int kLanes>
struct Elementary {
  using F = Format<Real>;
  using Integer = F::Integer;
  using Reals [[clang::ext_vector_type(kLanes)]] = Real;
  using Integers [[clang::ext_vector_type(kLanes)]] = Integer;

  // Adding this rounds a small number to an integer, which the sum then has in its lowest bits.
  static constexpr Real kRounder = Real(Integer{3} << (F::kFraction - 1));
  static constexpr Real kInfinity = __builtin_inf();

  static Integers bitsOf(Reals x) { return __builtin_bit_cast(Integers, x); }
  static Reals fromBits(Integers bits) { return __builtin_bit_cast(Reals, bits); }
  static Reals fma(Reals x, Reals y, Reals z) { return __builtin_elementwise_fma(x, y, z); }

  // term(kFirst) + term(kFirst + 2) * x + ..., up to but without term(kEnd).
  template <long double (*term)(int), int kFirst, int kEnd>
  static Reals everyOther(Reals x) {
    constexpr Real kTerm = term(kFirst);
    if constexpr (kFirst + 2 >= kEnd)
      return kTerm;
    else
      return fma(everyOther<term, kFirst + 2, kEnd>(x), x, kTerm);
  }

  // The even and the odd terms are summed side by side. The first is added last, by itself.
  template <long double (*term)(int), int kTerms>
  static Reals series(Reals x) {
    constexpr Real kFirst = term(0);
    Reals square = x * x;
    Reals rest = fma(everyOther<term, 2, kTerms>(square), x, everyOther<term, 1, kTerms>(square));
    return fma(rest, x, kFirst);
  }

  // For an integer that has been added to kRounder.
  static Reals powerOfTwo(Reals rounded) {
    return fromBits((bitsOf(rounded) + F::kBias) << F::kFraction);
  }

  // exp(k log 2 + r) = 2^k (1 + r + r^2 / 2 + ...). Two factors make 2^k, which may be out of
  // range.
  static Reals exp(Reals x) {
    x = x < F::kExpIsZero ? Reals(F::kExpIsZero) : x;
    x = x > F::kExpIsInfinite ? Reals(F::kExpIsInfinite) : x;
    Reals rounded = fma(x, Real(1.4426950408889634), kRounder), k = rounded - kRounder;
    Reals r = fma(k, -F::kLog2[1], fma(k, -F::kLog2[0], x));
    Reals sum = Real(1) + fma(r * r, series<expTerm, F::kExpTerms>(r), r);
    Reals half = fma(k, Real(0.5), kRounder);
    return sum * powerOfTwo(half) * powerOfTwo(rounded - half + kRounder);
  }

  // log(2^k (1 + f)) = k log 2 + 2 atanh(s), where s = f / (2 + f). The sum is arranged around f,
  // which is exact, so that the error of s only reaches a small correction.
  static Reals log(Reals x) {
    constexpr Real kScale = Real(Integer{1} << F::kFraction);
    const Integers root_of_half = bitsOf(Real(0.70710678118654752));
    Integers subnormal = x < fromBits(Integer{1} << F::kFraction);
    Integers shifted = bitsOf(subnormal ? x * kScale : x) + (bitsOf(Real(1)) - root_of_half);
    Integers biased = (shifted >> F::kFraction) & (2 * F::kBias + 1);
    Reals k = fromBits(biased | bitsOf(kScale)) -
              (subnormal ? Reals(kScale + F::kBias + F::kFraction) : Reals(kScale + F::kBias));
    Reals f = fromBits((shifted & ((Integer{1} << F::kFraction) - 1)) + root_of_half) - Real(1);
    Reals s = f / (Real(2) + f), half_square = Real(0.5) * f * f;
    Reals tail = fma(s * s, series<logTerm, F::kLogTerms>(s * s), half_square);
    Reals result = fma(k, F::kLog2[0], f - (half_square - fma(s, tail, k * F::kLog2[1])));
    result = x < kInfinity ? result : x;
    result = x == 0 ? Reals(-kInfinity) : result;
    return x < 0 ? Reals(Real(__builtin_nan(""))) : result;
  }

  [[gnu::noinline, gnu::cold]] static void mendLargeAngles(const Real* x, Real* results,
                                                           bool cosine) {
    for (int lane = 0; lane < kLanes; lane++)
      if (__builtin_fabs(x[lane]) > F::kLargestAngle)
        results[lane] = cosine ? __builtin_cos(x[lane]) : __builtin_sin(x[lane]);
  }

  // |x| = k pi / 2 + r. Where a kernel takes both of one angle, most of this is then done once.
  static Reals sineOrCosine(Reals x, bool cosine) {
    constexpr int kSignBit = 8 * sizeof(Real) - 1;
    Reals size = __builtin_elementwise_abs(x), r = size;
    Reals rounded = fma(size, Real(0.63661977236758134), kRounder), k = rounded - kRounder;
    r = fma(k, -F::kHalfPi[2], fma(k, -F::kHalfPi[1], fma(k, -F::kHalfPi[0], r)));
    Reals square = r * r;
    Reals of_sine = fma(r * square, series<sineTerm, F::kSineTerms>(square), r);
    Reals of_cosine = fma(square, series<cosineTerm, F::kSineTerms>(square), Real(1));
    Integers quadrant = bitsOf(rounded) + Integer{cosine};
    Integers sign = (quadrant & 2) << (kSignBit - 1);
    if (!cosine) sign ^= bitsOf(x) ^ bitsOf(size);
    Reals results = fromBits(bitsOf(quadrant << kSignBit < 0 ? of_cosine : of_sine) ^ sign);
    if (__builtin_reduce_or(size > F::kLargestAngle) == 0) [[likely]]
      return results;
    Reals angles = x, mended = results;
    mendLargeAngles(reinterpret_cast<Real*>(&angles), reinterpret_cast<Real*>(&mended), cosine);
    return mended;
  }
};

}  // namespace

// The name ends in the number of lanes. A double register's worth keeps twice as much in flight.
#define FERRY_DEFINE(name, Real, lanes, call)                                              \
  extern "C" [[gnu::flatten]] Elementary<Real, lanes>::Reals __ferry_vector_##name##lanes( \
      Elementary<Real, lanes>::Reals x) {                                                  \
    return Elementary<Real, lanes>::call;                                                  \
  }
#define FERRY_DEFINE_ALL(name, call)    \
  FERRY_DEFINE(name, double, 4, call)   \
  FERRY_DEFINE(name, double, 8, call)   \
  FERRY_DEFINE(name##f, float, 8, call) \
  FERRY_DEFINE(name##f, float, 16, call)

FERRY_DEFINE_ALL(exp, exp(x))
FERRY_DEFINE_ALL(log, log(x))
FERRY_DEFINE_ALL(sin, sineOrCosine(x, false))
FERRY_DEFINE_ALL(cos, sineOrCosine(x, true))
