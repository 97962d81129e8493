// <cmath> and <complex> give on the device what they give on the host.
#include <cmath>
#include <complex>
#include <limits>

#include "../check.h"

constexpr int kMostResults = 96;

#pragma omp declare target
template <typename T>
static int real_functions(T x, T y, T* out) {
  int exponent, quotient;
  T whole;
  using Function = double (*)(double);
  Function through_pointer = y > 0 ? Function(cos) : Function(exp);
  const T results[] = {std::sin(x),
                       std::cos(x),
                       std::tan(x),
                       std::asin(x),
                       std::acos(x),
                       std::atan(x),
                       std::atan2(x, y),
                       std::sinh(x),
                       std::cosh(x),
                       std::tanh(x),
                       std::asinh(x),
                       std::acosh(y * y),
                       std::atanh(x),
                       std::exp(x),
                       std::exp2(x),
                       std::expm1(x),
                       std::log(y * y),
                       std::log2(y * y),
                       std::log10(y * y),
                       std::log1p(x),
                       std::pow(y * y, x),
                       std::sqrt(y * y),
                       std::cbrt(y),
                       std::hypot(x, y),
                       std::erf(x),
                       std::erfc(x),
                       std::tgamma(x),
                       std::lgamma(x),
                       std::fmod(y, x),
                       std::remainder(y, x),
                       std::fdim(y, x),
                       std::fma(x, y, x),
                       std::floor(y),
                       std::ceil(y),
                       std::round(y),
                       std::trunc(y),
                       std::rint(y),
                       T(std::lround(y)),
                       T(std::llrint(y)),
                       std::copysign(x, y),
                       std::fmin(x, y),
                       std::fmax(x, y),
                       std::logb(y),
                       T(std::ilogb(y)),
                       std::ldexp(x, int(y)),
                       std::nextafter(x, y),
                       T(through_pointer(x)),
                       std::frexp(y, &exponent),
                       T(exponent),
                       std::modf(y, &whole),
                       whole,
                       std::remquo(y, x, &quotient),
                       T(quotient % 8)};
  int count = 0;
  for (T result : results) out[count++] = result;
  return count;
}

template <typename T>
static int complex_functions(T x, T y, T* out) {
  std::complex<T> z(x, y), w(y, -x / 3);
  const std::complex<T> results[] = {
      z * w,        z / w,         w / z,         std::abs(z),    std::arg(z),  std::exp(z),
      std::log(z),  std::sqrt(z),  std::sqrt(w),  std::pow(z, w), std::sin(z),  std::cos(z),
      std::tan(z),  std::sinh(z),  std::cosh(z),  std::tanh(z),   std::asin(z), std::acos(w),
      std::atan(z), std::asinh(z), std::acosh(w), std::atanh(w),  std::proj(z)};
  int count = 0;
  for (std::complex<T> result : results) out[count++] = result.real(), out[count++] = result.imag();
  return count;
}

template <typename T>
static int functions(bool complex, T x, T y, T* out) {
  return complex ? complex_functions(x, y, out) : real_functions(x, y, out);
}
#pragma omp end declare target

template <typename T>
static void device_agrees_with_host(bool complex, T x, T y) {
  T host[kMostResults], device[kMostResults];
  int count = functions(complex, x, y, host);
#pragma omp target map(from : device)
  functions(complex, x, y, device);
  for (int i = 0; i < count; i++) {
    T tolerance = 32 * std::numeric_limits<T>::epsilon() * (1 + std::abs(host[i]));
    bool close = std::abs(device[i] - host[i]) <= tolerance;
    if (!close) printf("result %d: %.17g for %.17g\n", i, device[i], host[i]);
    CHECK(close);
  }
}

static void complex_arithmetic_keeps_infinities_and_range(double huge, double infinity) {
  std::complex<double> product, quotient, by_zero;
#pragma omp target map(from : product, quotient, by_zero)
  {
    product = std::complex<double>(infinity, infinity) * std::complex<double>(1, 0);
    quotient = std::complex<double>(huge, huge) / std::complex<double>(huge, -huge);
    by_zero = std::complex<double>(1, 1) / std::complex<double>(1 / infinity, 0);
  }
  CHECK(std::isinf(product.real()) && std::isinf(by_zero.real()));
  CHECK(std::abs(quotient - std::complex<double>(0, 1)) < 1e-15);
}

int main() {
  check_offloading();
  for (bool complex : {false, true}) {
    for (double sign : {1.0, -1.0}) {
      device_agrees_with_host<double>(complex, 0.37 * sign, 2.5);
      device_agrees_with_host<double>(complex, 0.81, -1.75 * sign);
      device_agrees_with_host<float>(complex, 0.37F, 2.5F * float(sign));
    }
  }
  complex_arithmetic_keeps_infinities_and_range(1e300, INFINITY);
}
