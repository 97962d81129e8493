// Math functions on vector lanes are as accurate as a GPU's, and give an element the same bits
// wherever in a loop it falls.
// ARCHS: cpu
// DEVICES: cpu
// FLAGS: -std=c++20
#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>
#include <random>
#include <vector>

#include "../check.h"

template <typename Real>
static std::vector<Real> arguments(unsigned seed) {
  using Limits = std::numeric_limits<Real>;
  std::vector<Real> all;
  for (Real x : {Real(0), Real(1), Real(0.5), Real(M_PI), Real(M_PI / 2), Real(88.7), Real(103),
                 Real(709.7), Real(744), Limits::denorm_min(), Limits::min(), Limits::max(),
                 Limits::infinity(), Limits::quiet_NaN()})
    all.insert(all.end(), {x, -x});
  std::mt19937_64 random(seed);
  std::uniform_real_distribution<Real> unit(-1, 1);
  while (all.size() < 6000) {
    Real x = unit(random);
    all.insert(all.end(), {x, 1 + x / 64, 10 * x, 750 * x, Real(std::ldexp(x, 40 * unit(random))),
                           Real(std::ldexp(x, Limits::max_exponent * unit(random)))});
  }
  std::shuffle(all.begin(), all.end(), random);
  return all;
}

// In units of the last place.
template <typename Real>
static uint64_t distance(Real one, Real other) {
  using Bits = std::conditional_t<sizeof(Real) == 8, uint64_t, uint32_t>;
  if (std::isnan(one) || std::isnan(other)) return std::isnan(one) == std::isnan(other) ? 0 : -1;
  auto [low, high] = std::minmax({std::bit_cast<Bits>(one), std::bit_cast<Bits>(other)});
  return high - low;
}

template <typename Real, typename Function>
[[gnu::noinline]] static void apply(const Real* x, const Real* y, Real* out, int count) {
#pragma omp target teams distribute parallel for map(to : x[ : count], y[ : count]) \
    map(from : out[ : count])
  for (int i = 0; i < count; i++) out[i] = Function()(x[i], y[i]);
}

template <typename Real, typename Function>
static void check(uint64_t bound) {
  static const std::vector<Real> x = arguments<Real>(1), y = arguments<Real>(2);
  std::vector<Real> out(x.size());
  apply<Real, Function>(x.data(), y.data(), out.data(), x.size());
  for (size_t i = 0; i < x.size(); i++) {
    Real alone = 0, exact = Function()((long double)x[i], (long double)y[i]);
    apply<Real, Function>(&x[i], &y[i], &alone, 1);
    if (distance(out[i], exact) <= bound && distance(out[i], alone) == 0) continue;
    printf("%s(%a, %a) is %a, and alone %a, for %a\n", Function::kText, x[i], y[i], out[i], alone,
           exact);
    exit(1);
  }
}

static float powerOfTen(float x) { return exp10f(x); }
static double powerOfTen(double x) { return exp10(x); }
static long double powerOfTen(long double x) { return exp10l(x); }

#define FUNCTION(Name, expression)                           \
  struct Name {                                              \
    static constexpr const char* kText = #expression;        \
    template <typename Real>                                 \
    Real operator()(Real x, [[maybe_unused]] Real y) const { \
      return expression;                                     \
    }                                                        \
  };

FUNCTION(Exp, std::exp(x))
FUNCTION(Log, std::log(x))
FUNCTION(Sin, std::sin(x))
FUNCTION(Cos, std::cos(x))
FUNCTION(Pow, std::pow(x, y))
FUNCTION(Cube, std::pow(x, Real(3)))
FUNCTION(CubeOfRoot, std::pow(x, Real(1.5)))
FUNCTION(Atan2, std::atan2(x, y))
FUNCTION(Erf, std::erf(x))
FUNCTION(Tanh, std::tanh(x))
FUNCTION(Tan, std::tan(x))
FUNCTION(Exp2, std::exp2(x))
FUNCTION(Expm1, std::expm1(x))
FUNCTION(Log2, std::log2(x))
FUNCTION(Log10, std::log10(x))
FUNCTION(Log1p, std::log1p(x))
FUNCTION(Exp10, powerOfTen(x))

// The bounds are those that CUDA documents.
int main() {
  check<float, Exp>(2), check<double, Exp>(1);
  check<float, Log>(1), check<double, Log>(1);
  check<float, Sin>(2), check<double, Sin>(2);
  check<float, Cos>(2), check<double, Cos>(2);
  check<float, Pow>(4), check<double, Pow>(2);
  check<float, Cube>(4), check<double, Cube>(2);
  check<float, CubeOfRoot>(4), check<double, CubeOfRoot>(2);
  check<float, Atan2>(3), check<double, Atan2>(2);
  check<float, Erf>(2), check<double, Erf>(2);
  check<float, Tanh>(2), check<double, Tanh>(1);
  check<double, Tan>(2), check<double, Exp2>(1);
  check<float, Exp10>(2), check<double, Exp10>(1);
  check<float, Expm1>(1), check<double, Expm1>(1);
  check<float, Log2>(1), check<double, Log2>(1);
  check<float, Log10>(2), check<double, Log10>(1);
  check<float, Log1p>(1), check<double, Log1p>(1);
}
