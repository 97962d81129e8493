// Checks each kernel of suite.h against plain serial code, then prints "name microseconds": the
// median call. The argument `small` only checks, and `large` suits a GPU; `loops` and
// `applications` run one group of the kernels.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <functional>
#include <string_view>
#include <vector>

#include "suite.h"

namespace {

struct Sizes {
  int vector, grid, matrix, lattice, batches, runs;
  int check_step = 1;  // between the elements of a result that are checked
};

Sizes sizes = {1 << 24, 2048, 512, 1024, 1 << 13, 9};

// An array with a copy on the device.
template <typename T>
class Array {
 public:
  template <typename Fill>
  Array(int size, Fill fill) : host_(size) {
    for (int i = 0; i < size; i++) host_[i] = fill(i);
    resident_ = static_cast<T*>(make_resident(host_.data(), bytes()));
  }
  ~Array() { release_resident(resident_, bytes()); }
  Array(const Array&) = delete;
  Array& operator=(const Array&) = delete;

  T* resident() const { return resident_; }
  T operator[](int i) const { return host_[i]; }
  void fetch() { copy_back(host_.data(), resident_, bytes()); }

 private:
  size_t bytes() const { return host_.size() * sizeof(T); }

  std::vector<T> host_;
  T* resident_;
};

double ramp(int i) { return i * 7L % kBins; }
double wave(int i) { return 1 + i % 5; }
double unset(int /*i*/) { return -1; }

void expect(const char* name, double got, double want) {
  if (std::fabs(got - want) <= 1e-9 * std::max(1.0, std::fabs(want))) return;
  std::fprintf(stderr, "%s: got %.12g, expected %.12g\n", name, got, want);
  std::exit(1);
}

// The first call is the one that is checked; it also warms up.
void measure(const char* name, const std::function<void()>& call,
             const std::function<void()>& check) {
  call();
  check();
  std::vector<double> times;
  for (int run = 0; run < sizes.runs; run++) {
    auto start = std::chrono::steady_clock::now();
    call();
    times.push_back(
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  std::sort(times.begin(), times.end());
  std::printf("%s %.1f\n", name, times[times.size() / 2] * 1e6);
}

// For a kernel whose result is an array.
template <typename Want>
void measure(const char* name, const std::function<void()>& call, Array<double>& result, int size,
             Want want) {
  measure(name, call, [&] {
    result.fetch();
    for (int i = size - 1; i >= 0; i -= sizes.check_step) expect(name, result[i], want(i));
  });
}

void vectorKernels() {
  int n = sizes.vector;
  Array<double> x(n, ramp), y(n, wave), z(n, unset);
  measure(
      "triad", [&] { triad(n, x.resident(), y.resident(), z.resident()); }, z, n,
      [](int i) { return ramp(i) + 0.5 * wave(i); });

  double sum = 0, want = 0;
  for (int i = 0; i < n; i++) want += ramp(i) * wave(i);
  measure(
      "dot", [&] { sum = dot(n, x.resident(), y.resident()); }, [&] { expect("dot", sum, want); });

  std::array<int64_t, kBins> counts{}, want_counts{};
  for (int i = 0; i < n; i++) want_counts[static_cast<int>(ramp(i))]++;
  measure(
      "histogram", [&] { histogram(n, x.resident(), counts.data()); },
      [&] {
        for (int bin = 0; bin < kBins; bin++) expect("histogram", counts[bin], want_counts[bin]);
      });

  measure(
      "daxpy", [&] { daxpy(n, 3, x.resident(), y.resident()); }, y, n,
      [](int i) { return wave(i) + 3 * ramp(i); });
}

void gridKernels() {
  int n = sizes.grid;
  Array<double> x(n * n, ramp), y(n, wave), z(n * n, unset);
  measure(
      "stencil", [&] { stencil(n, x.resident(), z.resident()); }, z, n * n,
      [&](int cell) {
        int i = cell % n, j = cell / n;
        if (i == 0 || j == 0 || i == n - 1 || j == n - 1) return unset(cell);
        return 0.25 * (x[cell - 1] + x[cell + 1] + x[cell - n] + x[cell + n]);
      });
  measure(
      "nested_matvec", [&] { nested_matvec(n, x.resident(), y.resident(), z.resident()); }, z, n,
      [&](int row) {
        double sum = 0;
        for (int column = 0; column < n; column++) sum += x[row * n + column] * y[column];
        return sum;
      });
}

void matmulKernel() {
  int n = sizes.matrix;
  Array<double> x(n * n, ramp), y(n * n, wave), z(n * n, unset);
  measure(
      "matmul", [&] { matmul(n, x.resident(), y.resident(), z.resident()); }, z, n * n,
      [&](int cell) {
        double sum = 0;
        for (int k = 0; k < n; k++) sum += x[cell / n * n + k] * y[k * n + cell % n];
        return sum;
      });
}

void spmvKernel() {
  int rows = sizes.vector / 8;
  std::vector<int> first(rows + 1), column;
  for (int row = 0; row < rows; row++) {
    for (int k = 0; k < 5 + row % 7; k++) column.push_back((row + k * k * 97) % rows);
    first[row + 1] = column.size();
  }
  int entries = first[rows];
  Array<int> starts(rows + 1, [&](int row) { return first[row]; });
  Array<int> columns(entries, [&](int k) { return column[k]; });
  Array<double> values(entries, wave), x(rows, ramp), y(rows, unset);
  auto call = [&] {
    spmv(rows, entries, starts.resident(), columns.resident(), values.resident(), x.resident(),
         y.resident());
  };
  measure("spmv", call, y, rows, [&](int row) {
    double sum = 0;
    for (int k = first[row]; k < first[row + 1]; k++) sum += values[k] * x[column[k]];
    return sum;
  });
}

double latticeValue(const Array<double>& from, int n, double omega, int index) {
  constexpr std::array kEast = {0, 1, 0, -1, 0, 1, -1, -1, 1};
  constexpr std::array kNorth = {0, 0, 1, 0, -1, 1, 1, -1, -1};
  int direction = index / (n * n), j = index / n % n, i = index % n;
  std::array<double, 9> f;
  double density = 0, u = 0, v = 0;
  for (int k = 0; k < 9; k++) {
    f[k] = from[(k * n + (j - kNorth[k] + n) % n) * n + (i - kEast[k] + n) % n];
    density += f[k], u += kEast[k] * f[k], v += kNorth[k] * f[k];
  }
  u /= density, v /= density;
  double along = kEast[direction] * u + kNorth[direction] * v;
  double weight = direction == 0 ? 4.0 / 9 : direction < 5 ? 1.0 / 9 : 1.0 / 36;
  double rest = weight * density * (1 + 3 * along + 4.5 * along * along - 1.5 * (u * u + v * v));
  return f[direction] + omega * (rest - f[direction]);
}

void latticeKernel() {
  int n = sizes.lattice;
  Array<double> from(9 * n * n, wave), to(9 * n * n, unset);
  measure(
      "lattice_boltzmann", [&] { lattice_boltzmann(n, 1.2, from.resident(), to.resident()); }, to,
      9 * n * n, [&](int index) { return latticeValue(from, n, 1.2, index); });
}

void monteCarloKernel() {
  std::array<double, 3> sums{}, want{};
  uint32_t state = kSeed;
  auto uniform = [&] { return (state = state * kMultiplier & kMask) * 0x1p-30 - 1; };
  for (int pair = 0; pair < sizes.batches * kPairsPerBatch; pair++) {
    double x = uniform(), y = uniform(), square = x * x + y * y;
    if (square > 1) continue;
    double scale = std::sqrt(-2 * std::log(square) / square);
    want[0] += x * scale, want[1] += y * scale, want[2] += 1;
  }
  measure(
      "monte_carlo", [&] { monte_carlo(sizes.batches, sums.data()); },
      [&] {
        for (int k = 0; k < 3; k++) expect("monte_carlo", sums[k], want[k]);
      });
}

double limitedSlope(const Array<double>& x, int first) {
  std::array<double, 4> steps;
  for (int k = 0; k < 4; k++) steps[k] = x[first + k + 1] - x[first + k];
  auto gentler = [](double one, double other) { return std::fabs(one) < std::fabs(other); };
  double steepest = *std::max_element(steps.begin(), steps.end(), gentler), slope = 0;
  for (double step : steps) slope += step / (1 + std::fabs(step - steepest));
  return slope;
}

void applicationKernels() {
  int n = sizes.vector / 16, side = sizes.matrix / 2 / kTile * kTile;
  Array<double> x(n + 4, [](int i) { return 1 + i * 37L % 4001 / 1024.0; });
  Array<double> y(n, [](int i) { return 0.5 + i % 13 / 8.0; }), z(n, unset), grid(kCells, unset);
  auto with = [&](auto* kernel, int size) {
    return [&, kernel, size] { kernel(size, x.resident(), y.resident(), z.resident()); };
  };
  measure("reaction_rates", with(reaction_rates, n), z, n,
          [&](int i) { return std::pow(x[i], 1.5) * std::exp(-2 / x[i]) + std::log(y[i] + x[i]); });
  measure("structure_factor", with(structure_factor, n / kModes), z, n / kModes, [&](int i) {
    double re = 0, im = 0;
    for (int k = 0; k < kModes; k++) re += std::cos(x[i] * y[k]), im += std::sin(x[i] * y[k]);
    return re * re + im * im;
  });
  measure(
      "reconstruct", [&] { reconstruct(n, x.resident(), z.resident()); }, z, n,
      [&](int i) { return limitedSlope(x, i); });

  std::vector<double> charges(kCells, unset(0));
  for (int i = 0; i < n; i++) charges[static_cast<int>(x[i] * 1000) % kCells] += y[i];
  measure(
      "deposit", [&] { deposit(n, x.resident(), y.resident(), grid.resident()); }, grid, kCells,
      [&](int cell) { return charges[cell]; });

  measure("indexed_by_thread", with(indexed_by_thread, n), z, n,
          [&](int i) { return x[i] * y[i]; });
  measure(
      "block_sums", [&] { block_sums(n / kBlock, x.resident(), z.resident()); }, z, n / kBlock,
      [&](int block) {
        double sum = 0;
        for (int t = 0; t < kBlock; t++) sum += x[block * kBlock + t];
        return sum;
      });
  measure("tiled_matmul", with(tiled_matmul, side), z, side * side, [&](int cell) {
    double sum = 0;
    for (int k = 0; k < side; k++) sum += x[cell / side * side + k] * y[k * side + cell % side];
    return sum;
  });
}

}  // namespace

int main(int argc, char** argv) {
  std::string_view choice = argc > 1 ? argv[1] : "";
  if (choice == "small") sizes = {20011, 67, 67, 19, 301, 1};
  if (choice == "large") sizes = {1 << 27, 8192, 2048, 4096, 1 << 19, 41, 61};
  if (choice != "loops") applicationKernels();
  if (choice == "applications") return 0;
  vectorKernels();
  gridKernels();
  matmulKernel();
  spmvKernel();
  latticeKernel();
  monteCarloKernel();
}
