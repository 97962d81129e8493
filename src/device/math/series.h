// Polynomials for elementary.cpp. Their coefficients are worked out by the compiler, from a power
// series and the interval that it is needed on.
#pragma once

namespace ferry::math {

using Term = long double (*)(int power);

template <int kTerms>
struct Polynomial {
  long double of[kTerms] = {};
};

// Chebyshev's polynomial of the given degree, moved from [-1, 1] to [low, high].
template <int kDegree>
constexpr Polynomial<kDegree + 1> chebyshev(long double low, long double high) {
  long double slope = 2 / (high - low), offset = -(high + low) / (high - low);
  Polynomial<kDegree + 1> before{{1}}, last{{offset, slope}};
  for (int degree = 2; degree <= kDegree; degree++) {
    Polynomial<kDegree + 1> next;
    for (int n = 0; n <= degree; n++)
      next.of[n] = 2 * (offset * last.of[n] + (n ? slope * last.of[n - 1] : 0)) - before.of[n];
    before = last;
    last = next;
  }
  return last;
}

// The remainder of the series after division by Chebyshev's polynomial. Its error is spread evenly
// over the interval, so it needs two or three terms fewer than a series that is merely cut off.
template <int kTerms>
constexpr Polynomial<kTerms> shortened(Term term, long double low, long double high) {
  constexpr int kLength = kTerms + 8;
  Polynomial<kLength> series;
  for (int n = 0; n < kLength; n++) series.of[n] = term(n);
  Polynomial<kTerms + 1> divisor = chebyshev<kTerms>(low, high);
  for (int top = kLength - 1; top >= kTerms; top--)
    for (int n = 0; n < kTerms; n++)
      series.of[top - kTerms + n] -= series.of[top] / divisor.of[kTerms] * divisor.of[n];
  Polynomial<kTerms> remainder;
  for (int n = 0; n < kTerms; n++) remainder.of[n] = series.of[n];
  return remainder;
}

constexpr long double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

// (exp r - 1 - r) / r^2, for |r| up to log(2) / 2.
template <int kTerms>
constexpr auto kExpSeries =
    shortened<kTerms>([](int n) { return 1 / factorial(n + 2); }, -0.3466L, 0.3466L);

// The others are polynomials in the square of their argument. This is (2 atanh s - 2 s) / s^3.
template <int kTerms>
constexpr auto kLogSeries =
    shortened<kTerms>([](int n) { return 2.0L / (2 * n + 3); }, 0, 0.02944L);

// (sin r - r) / r^3, for |r| up to kEighths eighths of a turn.
template <int kTerms, int kEighths>
constexpr auto kSineSeries = shortened<kTerms>(
    [](int n) { return (n % 2 ? 1 : -1) / factorial(2 * n + 3); }, 0, 0.62L * kEighths * kEighths);

// (cos r - 1) / r^2, for |r| up to an eighth of a turn.
template <int kTerms>
constexpr auto kCosineSeries =
    shortened<kTerms>([](int n) { return (n % 2 ? 1 : -1) / factorial(2 * n + 2); }, 0, 0.62L);

}  // namespace ferry::math
