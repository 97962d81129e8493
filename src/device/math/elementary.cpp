// The exponentials, logarithms and trigonometric functions on vectors, inlined into cpu kernels by
// compiler/passes/cpu/vectors/vector_math.cpp.
//
// The C library's vector forms of these are off by up to four units in the last place, where a
// GPU's are off by one or two. Each function here reduces its argument to a short interval, and
// sums a polynomial. Rare arguments go to the C library's scalar function, lane by lane. So a
// lane's result depends on nothing but its own argument.
#include <cmath>
#include <cstdint>
#include <type_traits>

#include "device/math/series.h"

namespace ferry::math {
namespace {

template <typename Real>
struct Format;

// The parts of a constant add up to it, to two or three times the precision. The first part of
// a logarithm of 2 is short, so that an exponent times it is exact.
template <>
struct Format<double> {
  using Integer = int64_t;
  static constexpr int kFraction = 52, kBias = 1023;
  static constexpr double kLog2[] = {0x1.62e42fefa38p-1, 0x1.ef35793c7673p-45};
  static constexpr double kLog2Base10[] = {0x1.34413509f6p-2, 0x1.9fef311f12b36p-42};
  static constexpr double kHalfPi[] = {0x1.921fb54442d18p0, 0x1.1a62633145c07p-54,
                                       -0x1.f1976b7ed8fbcp-110};
  static constexpr double kLargestAngle = 0x1p28;
  static constexpr int kExpTerms = 10, kLogTerms = 7, kSineTerms = 8, kTangentTerms = 6;
};

template <>
struct Format<float> {
  using Integer = int32_t;
  static constexpr int kFraction = 23, kBias = 127;
  static constexpr float kLog2[] = {0x1.62e4p-1F, 0x1.7f7d1cp-20F};
  static constexpr float kLog2Base10[] = {0x1.344p-2F, 0x1.3509f8p-18F};
  static constexpr float kHalfPi[] = {0x1.921fb6p0F, -0x1.777a5cp-25F, -0x1.ee59dap-50F};
  static constexpr float kLargestAngle = 0x1p15F;
  static constexpr int kExpTerms = 5, kLogTerms = 3, kSineTerms = 5;
};

constexpr long double kLogOf2 = 0.693147180559945309417232L, kLogOf10 = 2.302585092994045684017991L,
                      kPi = 3.141592653589793238462643L;

template <typename Real, int kLanes>
struct Elementary {
  using F = Format<Real>;
  using Integer = F::Integer;
  using Reals [[clang::ext_vector_type(kLanes)]] = Real;
  using Integers [[clang::ext_vector_type(kLanes)]] = Integer;

  // A number with more bits than a Real has: the sum of the two.
  struct Pair {
    Reals high, low;
  };

  // Adding this rounds a small number to an integer, which the sum then has in its lowest bits.
  static constexpr Real kRounder = Real(Integer{3} << (F::kFraction - 1));
  static constexpr Integer kFractionBits = (Integer{1} << F::kFraction) - 1;
  static constexpr int kSignBit = 8 * sizeof(Real) - 1;
  static constexpr Real kInfinity = __builtin_inf();

  static Integers bitsOf(Reals x) { return __builtin_bit_cast(Integers, x); }
  static Reals fromBits(Integers bits) { return __builtin_bit_cast(Reals, bits); }
  static Reals fma(Reals x, Reals y, Reals z) { return __builtin_elementwise_fma(x, y, z); }
  static Reals abs(Reals x) { return __builtin_elementwise_abs(x); }
  static Reals flipped(Reals x, Integers sign) { return fromBits(bitsOf(x) ^ sign); }
  static Integers signOf(Reals x) { return bitsOf(x) & bitsOf(-Real(0)); }
  static constexpr Real restOf(long double constant) { return constant - Real(constant); }

  // A NaN stays one.
  static Reals clamped(Reals x, Real low, Real high) {
    x = x < low ? Reals(low) : x;
    return x > high ? Reals(high) : x;
  }

  // Exact, if `large` is at least as large as `small`.
  static Pair sum(Reals large, Reals small) {
    Reals high = large + small;
    return {high, large - high + small};
  }

  static Reals quotient(Pair above, Pair below) {
    Reals inverse = Real(1) / below.high, rough = above.high * inverse;
    Reals rest = fma(-rough, below.high, above.high) + fma(-rough, below.low, above.low);
    return fma(rest, inverse, rough);
  }

  // Horner's rule takes the fewest operations. Two registers side by side hide its latency.
  template <const auto& kSeries, int kFirst = 0>
  static Reals series(Reals x) {
    constexpr Real kTerm = kSeries.of[kFirst];
    if constexpr (kFirst + 1 == sizeof kSeries / sizeof kSeries.of[0])
      return kTerm;
    else
      return fma(series<kSeries, kFirst + 1>(x), x, kTerm);
  }

  [[gnu::noinline, gnu::cold]] static void mendLanes(const Integer* rare, const Real* x,
                                                     Real* results, double (*scalar)(double)) {
    for (int lane = 0; lane < kLanes; lane++)
      if (rare[lane]) results[lane] = scalar(x[lane]);
  }

  static Reals mended(Reals results, Integers rare, Reals x, double (*scalar)(double)) {
    if (__builtin_reduce_or(rare) == 0) [[likely]]
      return results;
    Integers lanes = rare;
    Reals arguments = x, all = results;
    mendLanes(reinterpret_cast<Integer*>(&lanes), reinterpret_cast<Real*>(&arguments),
              reinterpret_cast<Real*>(&all), scalar);
    return all;
  }

  // x log(base) = k log 2 + r. Since 2^k may be out of range, it is the product of two factors.
  struct Exponential {
    Reals k, factor, other_factor;

    // Limits `x` to where the result is about to be zero or infinite.
    Exponential(Reals& x, long double log_of_base) {
      constexpr Real kBiased = kRounder + 2 * F::kBias;
      Real per_unit = log_of_base / kLogOf2;
      x = clamped(x, -(F::kBias + F::kFraction + 2) / per_unit, (F::kBias + 2) / per_unit);
      Reals rounded = fma(x, per_unit, kBiased);
      Integers half = (bitsOf(rounded) << (F::kFraction - 1)) & ~kFractionBits;
      k = rounded - kBiased;
      factor = fromBits(half);
      other_factor = fromBits((bitsOf(rounded) << F::kFraction) - half);
    }

    Reals of(Reals r) const {
      Reals less_one = fma(r * r, series<kExpSeries<F::kExpTerms>>(r), r);
      return fma(less_one, factor, factor) * other_factor;
    }
  };

  static Reals exp(Reals x) {
    Exponential power(x, 1);
    return power.of(fma(power.k, -F::kLog2[1], fma(power.k, -F::kLog2[0], x)));
  }

  static Reals exp2(Reals x) {
    Exponential power(x, kLogOf2);
    return power.of(fma(x - power.k, Real(kLogOf2), (x - power.k) * restOf(kLogOf2)));
  }

  static Reals exp10(Reals x) {
    Exponential power(x, kLogOf10);
    Reals high = fma(power.k, -F::kLog2Base10[0], x);
    Reals low = fma(high, restOf(kLogOf10), power.k * Real(-F::kLog2Base10[1] * kLogOf10));
    return power.of(fma(high, Real(kLogOf10), low));
  }

  // For an x that is too small for exp to overflow.
  static Pair expLessOne(Reals x) {
    Exponential power(x, 1);
    Reals scale = power.factor * power.other_factor;
    Pair r = sum(fma(power.k, -F::kLog2[0], x), power.k * -F::kLog2[1]);
    Reals tail = fma(r.high * r.high, series<kExpSeries<F::kExpTerms + 1>>(r.high), r.low);
    Pair lead = sum(scale - Real(1), scale * r.high);
    return sum(lead.high, fma(scale, tail, lead.low));
  }

  static Reals expm1(Reals x) {
    Reals results = x == 0 ? x : expLessOne(x).high;
    return mended(results, x > Real(F::kBias * kLogOf2), x, ::expm1);
  }

  // t / (t + 2), where t = exp(2 |x|) - 1.
  static Reals tanh(Reals x) {
    constexpr Real kFlat = F::kFraction;  // from here on the result is 1
    Pair above = expLessOne(clamped(Real(2) * abs(x), 0, kFlat));
    Integers small = above.high < 2;
    Pair below = sum(small ? Reals(2) : above.high, small ? above.high : Reals(2));
    return flipped(quotient(above, {below.high, below.low + above.low}), signOf(x));
  }

  // x = 2^k (1 + f), for a positive normal x. Then log(1 + f) = 2 atanh(s) with s = f / (2 + f),
  // which is arranged as f - s t: the error of s only reaches the smaller part.
  struct Logarithm {
    Reals k, f, s, t;

    explicit Logarithm(Reals x) {
      constexpr Real kScale = Real(Integer{1} << F::kFraction);
      const Integers root_of_half = bitsOf(Real(0.70710678118654752));
      Integers shifted = bitsOf(x) + (bitsOf(Real(1)) - root_of_half);
      Integers biased = (shifted >> F::kFraction) & (Integer{4} * F::kBias + 3);
      k = fromBits(biased | bitsOf(kScale)) - (kScale + F::kBias);
      f = fromBits((shifted & kFractionBits) + root_of_half) - Real(1);
      s = f / (Real(2) + f);
      t = fma(s * s, -series<kLogSeries<F::kLogTerms>>(s * s), f);
    }

    Reals natural(Reals correction = -Real(0)) const {
      return fma(k, F::kLog2[0], f + fma(-s, t, fma(k, F::kLog2[1], correction)));
    }

    Reals ofFraction(long double log_of_base, Reals low) const {
      long double factor = 1 / log_of_base;
      return fma(f, Real(factor), fma(s * t, Real(-factor), fma(f, restOf(factor), low)));
    }
  };

  static Integers isNoPositiveNormal(Reals x) {
    using Unsigned [[clang::ext_vector_type(kLanes)]] = std::make_unsigned_t<Integer>;
    const Integers least = kFractionBits + 1;
    return __builtin_bit_cast(Unsigned, bitsOf(x) - least) >=
           __builtin_bit_cast(Unsigned, bitsOf(kInfinity) - least);
  }

  // Code such as `x > 0 ? log(x) : 0` brings many of these, and the library is slow for them.
  template <double (*logarithm)(double)>
  static double unlessOutside(double x) {
    return x == 0 ? -kInfinity : x < 0 ? __builtin_nan("") : logarithm(x);
  }

  static Reals log(Reals x) {
    return mended(Logarithm(x).natural(), isNoPositiveNormal(x), x, unlessOutside<::log>);
  }

  static Reals log2(Reals x) {
    Logarithm parts(x);
    return mended(parts.k + parts.ofFraction(kLogOf2, -Real(0)), isNoPositiveNormal(x), x,
                  unlessOutside<::log2>);
  }

  static Reals log10(Reals x) {
    Logarithm parts(x);
    Reals results =
        fma(parts.k, F::kLog2Base10[0], parts.ofFraction(kLogOf10, parts.k * F::kLog2Base10[1]));
    return mended(results, isNoPositiveNormal(x), x, unlessOutside<::log10>);
  }

  static Reals log1p(Reals x) {
    Reals rounded = Real(1) + x, lost = x - (rounded - Real(1));
    Reals results = rounded == 1 ? x : Logarithm(rounded).natural(lost / rounded);
    return mended(results, isNoPositiveNormal(rounded), x, ::log1p);
  }

  // size - k (kQuarters pi / 2)
  template <int kQuarters>
  static Reals reduced(Reals size, Reals k) {
    for (Real part : F::kHalfPi) size = fma(k, -kQuarters * part, size);
    return size;
  }

  static Reals sineOfReduced(Reals r) {
    return fma(r * r * r, series<kSineSeries<F::kSineTerms, 2>>(r * r), r);
  }

  // |x| = k pi + r
  static Reals sin(Reals x) {
    Reals rounded = fma(abs(x), Real(1 / kPi), kRounder);
    Reals results = flipped(sineOfReduced(reduced<2>(abs(x), rounded - kRounder)),
                            (bitsOf(rounded) << kSignBit) ^ signOf(x));
    return mended(results, abs(x) > F::kLargestAngle, x, ::sin);
  }

  // |x| = (k - 1/2) pi + r
  static Reals cos(Reals x) {
    Reals rounded = fma(abs(x), Real(1 / kPi), Real(0.5)) + kRounder;
    Reals results = flipped(sineOfReduced(reduced<2>(abs(x), rounded - kRounder - Real(0.5))),
                            bitsOf(rounded) << kSignBit);
    return mended(results, abs(x) > F::kLargestAngle, x, ::cos);
  }

  // |x| = k pi / 2 + r. For an odd k, the result is -cos r / sin r.
  static Reals tan(Reals x) {
    Reals rounded = fma(abs(x), Real(2 / kPi), kRounder);
    Reals r = reduced<1>(abs(x), rounded - kRounder), square = r * r;
    Pair sine = sum(r, r * square * series<kSineSeries<F::kTangentTerms, 1>>(square));
    Pair cosine = sum(1, square * series<kCosineSeries<F::kTangentTerms + 1>>(square));
    Integers sign = bitsOf(rounded) << kSignBit, odd = sign < 0;
    Reals results = quotient({odd ? cosine.high : sine.high, odd ? cosine.low : sine.low},
                             {odd ? sine.high : cosine.high, odd ? sine.low : cosine.low});
    return mended(flipped(results, sign ^ signOf(x)), abs(x) > F::kLargestAngle, x, ::tan);
  }
};

}  // namespace

// The name ends in the number of lanes.
#define FERRY_DEFINE(function, name, Real, lanes)                                             \
  extern "C" [[gnu::flatten]] Elementary<Real, lanes>::Reals __ferry_vector_##name##_##lanes( \
      Elementary<Real, lanes>::Reals x) {                                                     \
    return Elementary<Real, lanes>::function(x);                                              \
  }
#ifdef __aarch64__
// One register's worth: Arm passes a longer vector through memory.
#define FERRY_DEFINE_DOUBLE(function) FERRY_DEFINE(function, function, double, 2)
#define FERRY_DEFINE_BOTH(function) \
  FERRY_DEFINE_DOUBLE(function)     \
  FERRY_DEFINE(function, function##f, float, 4)
#else
// A double register's worth keeps twice as much in flight.
#define FERRY_DEFINE_DOUBLE(function)         \
  FERRY_DEFINE(function, function, double, 4) \
  FERRY_DEFINE(function, function, double, 8)
#define FERRY_DEFINE_BOTH(function)             \
  FERRY_DEFINE_DOUBLE(function)                 \
  FERRY_DEFINE(function, function##f, float, 8) \
  FERRY_DEFINE(function, function##f, float, 16)
#endif

FERRY_DEFINE_BOTH(exp)
FERRY_DEFINE_DOUBLE(exp2)
FERRY_DEFINE_BOTH(exp10)
FERRY_DEFINE_BOTH(expm1)
FERRY_DEFINE_DOUBLE(tanh)
FERRY_DEFINE_BOTH(log)
FERRY_DEFINE_BOTH(log2)
FERRY_DEFINE_BOTH(log10)
FERRY_DEFINE_BOTH(log1p)
FERRY_DEFINE_BOTH(sin)
FERRY_DEFINE_BOTH(cos)
FERRY_DEFINE_DOUBLE(tan)

}  // namespace ferry::math
