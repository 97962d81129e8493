// A floating-point sum whose bits do not depend on the order in which threads add to it.
//
// The range of doubles is cut into bins of 20 bits, so a number has digits in four neighbouring
// bins. Digits are integers, and add exactly. Each of four words sums one bin: of those whose
// number is the word's modulo four, the highest that has had a digit. What reaches a lower one is
// lost, whether it comes first or last, and is less than 2^-60 of the largest number added.
#pragma once

#include "abi/reduction.h"
#include "device/openmp/atomic.h"
#include "device/openmp/failure.h"

namespace ferry::devicert {

FERRY_INLINE double powerOfTwo(int32_t exponent) {
  return __builtin_bit_cast(double, uint64_t(exponent + 1023) << 52);
}

template <Scope scope>
class OrderFreeSum {
 public:
  static constexpr uint32_t kWords = abi::kSumBytes / sizeof(uint64_t);
  static constexpr double kIdentity = 0;

  FERRY_INLINE static double combine(double a, double b) { return a + b; }

  template <typename Real>
  FERRY_INLINE static void combineAtomically(Real* address, Real value) {
    atomicAdd<scope>(address, value);
  }

  // Words that are all zero are an empty sum.
  FERRY_INLINE OrderFreeSum(uint64_t* words, uint32_t stride) : words_(words), stride_(stride) {}

  FERRY_INLINE void add(double value) const {
    auto bits = __builtin_bit_cast(uint64_t, value);
    uint32_t exponent = bits >> 52 & 0x7ff;
    uint64_t mantissa = (bits << 12 >> 12 | uint64_t{exponent != 0} << 52) << kPadding;
    uint32_t position = max(exponent, 1U) - 1, bin = position / kDigitBits;
    uint32_t shift = position % kDigitBits;
    uint32_t digit = mantissa << shift & kDigitMask;
    uint64_t higher = mantissa >> (kDigitBits - shift);
    // The infinities have a bin each, and a NaN is one of both.
    bool finite = exponent != 0x7ff, is_nan = value != value;
    if (!finite) {
      bin = kInfiniteBin;
      digit = is_nan || value > 0;
      higher = is_nan || value < 0;
    }
#pragma nounroll
    for (; digit != 0 || higher != 0; bin++, digit = higher & kDigitMask, higher >>= kDigitBits) {
      bool negative = finite ? value < 0 : bin != kInfiniteBin;
      if (digit != 0) addDigit(bin, negative ? -int32_t(digit) : int32_t(digit));
    }
  }

  // Leaves the sum empty. No thread may be adding to it.
  FERRY_INLINE double take() const {
    uint64_t words[kWords];
#pragma unroll
    for (uint32_t slot = 0; slot < kWords; slot++) words[slot] = words_[slot * stride_];
    double sum = 0;
#pragma unroll
    for (uint32_t slot = 0; slot < kWords; slot++) {
      if (words[slot] == 0) continue;
      words_[slot * stride_] = 0;
      uint32_t bin = (tagOf(words[slot]) - 1) * kWords + slot;
      // The bin's unit may be too small for a double, so it comes in two factors.
      int32_t exponent = int32_t(bin * kDigitBits) - 1074 - kPadding;
      double first = bin < kInfiniteBin ? powerOfTwo(exponent / 2) : __builtin_inf();
      sum += double(totalOf(words[slot])) * first * powerOfTwo(exponent - exponent / 2);
    }
    return sum;
  }

 private:
  static constexpr uint32_t kDigitBits = 20, kDigitMask = (1U << kDigitBits) - 1;
  // Puts a normal number's leading bit in the last of its four digits.
  static constexpr int32_t kPadding = 8;
  static constexpr uint32_t kInfiniteBin = 112;
  // A word is tag * 2^kTagShift + total. The total has a sign, and the tag names the bin.
  static constexpr uint32_t kTagShift = 59;

  FERRY_INLINE static uint32_t tagOf(uint64_t word) {
    return (word + (1ULL << (kTagShift - 1))) >> kTagShift;
  }
  FERRY_INLINE static int64_t totalOf(uint64_t word) {
    return int64_t(word << (64 - kTagShift)) >> (64 - kTagShift);
  }

  // Adds before it looks, since a compare-and-swap would let few of many threads through. A digit
  // that lands in a lower bin goes when that bin does. One that lands in a higher bin is taken
  // back, and so is the correction if the bin has changed again.
  FERRY_INLINE void addDigit(uint32_t bin, int32_t digit) const {
    uint64_t* word = words_ + bin % kWords * stride_;
    for (uint32_t meant = bin / kWords + 1;;) {
      uint64_t seen = atomicAdd<scope>(word, uint64_t(digit)) + digit;
      if (tagOf(seen) == meant) return checkRoom(seen);
      if (tagOf(seen) > meant) {
        meant = tagOf(seen);
        digit = -digit;
      }
      while (tagOf(seen) < meant)
        if (compareExchange<scope>(word, seen, uint64_t{meant} << kTagShift)) break;
    }
  }

  FERRY_INLINE static void checkRoom(uint64_t word) {
    int32_t top = totalOf(word) >> (kTagShift - 2);
    if (__builtin_expect(top != 0 && top != -1, false))
      fail("an element of a reduction array has had over 2^37 updates; split the loop in two");
  }

  uint64_t* words_;
  uint32_t stride_;
};

}  // namespace ferry::devicert
