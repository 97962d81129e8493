// A floating-point product whose bits do not depend on the order in which threads contribute.
//
// It sums base-2 logarithms with 64 bits after the point, which are integers and add exactly. Each
// factor is off by less than 2^-61, far less than a multiplication would round away, so a product
// that a double can hold exactly comes out exactly.
#pragma once

#include "device/openmp/arrays/order_free_sum.h"

namespace ferry::devicert {

template <Scope scope>
class OrderFreeProduct {
  enum Word : uint32_t { kFraction, kExponent, kNegatives, kSpecials };

 public:
  static_assert((kSpecials + 1) * sizeof(uint64_t) == abi::kSumBytes);
  static constexpr double kIdentity = 1;

  FERRY_INLINE static double combine(double a, double b) { return a * b; }

  template <typename Real>
  FERRY_INLINE static void combineAtomically(Real* address, Real value) {
    Real seen = atomicLoad<scope>(address);
    while (!compareExchange<scope>(address, seen, seen * value)) continue;
  }

  // Words that are all zero are an empty product.
  FERRY_INLINE OrderFreeProduct(uint64_t* words, uint32_t stride)
      : words_(words), stride_(stride) {}

  FERRY_INLINE void add(double factor) const {
    if (factor == 1) return;
    auto bits = __builtin_bit_cast(uint64_t, factor);
    if (bits >> 63 != 0) atomicAdd<scope>(word(kNegatives), uint64_t{1});
    if (factor == 0 || !__builtin_isfinite(factor))
      return atomicOr<scope>(word(kSpecials), factor != factor ? kZero | kInfinite
                                                               : (factor == 0 ? kZero : kInfinite));
    uint32_t biased = bits >> 52 & 0x7ff;
    uint64_t mantissa = bits << 12 >> 1 | (biased != 0 ? kOne : 0);
    int32_t shift = __builtin_clzll(mantissa);
    uint64_t fraction = logarithm(mantissa << shift);
    bool carries = atomicAdd<scope>(word(kFraction), fraction) > ~fraction;
    atomicAdd<scope>(word(kExponent), uint64_t(int64_t{max(biased, 1U)} - 1023 - shift + carries));
  }

  // Leaves the product empty. No thread may be contributing to it.
  FERRY_INLINE double take() const {
    uint64_t fraction = take(kFraction), specials = take(kSpecials);
    auto exponent = int32_t(min<int64_t>(max<int64_t>(take(kExponent), -2000), 2000));
    double sign = take(kNegatives) % 2 != 0 ? -1 : 1;
    // Zero times infinity is the NaN that either a NaN or the two together must give.
    if (specials != 0)
      return sign * (specials & kZero ? 0 : 1) * (specials & kInfinite ? __builtin_inf() : 1);
    double mantissa = fraction != 0 ? double(power(fraction)) / double(kOne) : 1;
    return sign * mantissa * powerOfTwo(exponent / 2) * powerOfTwo(exponent - exponent / 2);
  }

 private:
  static constexpr uint64_t kZero = 1, kInfinite = 2;
  // A mantissa is in [1, 2), in units of 2^-63. A fraction is in [0, 1), in units of 2^-64.
  static constexpr uint64_t kOne = 1ULL << 63;
  static constexpr uint64_t kNaturalLogOfTwo = 0xb17217f7d1cf79ab;

  FERRY_INLINE static unsigned __int128 times(uint64_t a, uint64_t b) {
    return static_cast<unsigned __int128>(a) * b;
  }

  // Squaring doubles the logarithm, which brings its next bit before the point.
  FERRY_INLINE static uint64_t logarithm(uint64_t mantissa) {
    uint64_t fraction = 0;
#pragma nounroll
    for (uint64_t bit = kOne; bit != 0 && mantissa != kOne; bit >>= 1) {
      unsigned __int128 square = times(mantissa, mantissa);
      bool reaches_two = square >> 127 != 0;
      mantissa = reaches_two ? uint64_t(square >> 64) : uint64_t(square >> 63);
      if (reaches_two) fraction |= bit;
    }
    return fraction;
  }

  // Its inverse, by the exponential series. The terms after the 18th are below 2^-66.
  FERRY_INLINE static uint64_t power(uint64_t fraction) {
    uint64_t x = times(fraction, kNaturalLogOfTwo) >> 64, mantissa = kOne;
#pragma unroll
    for (uint64_t term = 18; term > 0; term--)
      mantissa = kOne + uint64_t(times(x, mantissa) >> 64) / term;
    return mantissa;
  }

  FERRY_INLINE uint64_t* word(Word which) const { return words_ + which * stride_; }

  FERRY_INLINE uint64_t take(Word which) const {
    uint64_t value = *word(which);
    if (value != 0) *word(which) = 0;
    return value;
  }

  uint64_t* words_;
  uint32_t stride_;
};

}  // namespace ferry::devicert
