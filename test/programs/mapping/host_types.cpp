// A device has the host's types, which differ from host to host: the sign of `char` and `wchar_t`,
// and the layout of bit-fields and of `long double`.
#include <array>
#include <climits>
#include <cstddef>
#include <cwchar>
#include <limits>

#include "../check.h"

struct Padded {
  char first;
  int : 0;
  char second;
  long : 3;
  char third;
};

struct Wide {
  char tag;
  long double number;
  int after;
};

using Facts = std::array<long, 11>;

static Facts factsOf(char letter, wchar_t wide, const Padded& padded, const Wide& holder) {
  return {letter,
          CHAR_MIN,
          std::numeric_limits<char>::max(),
          wide,
          WCHAR_MIN,
          sizeof(Padded),
          alignof(Padded),
          padded.second,
          padded.third,
          sizeof(Wide),
          holder.after};
}

int main() {
  check_offloading();
  char letter = static_cast<char>(200);
  auto wide = static_cast<wchar_t>(-5);
  Padded padded{1, 2, 3};
  Wide holder{4, 5, 6};
  Facts on_device{}, on_host = factsOf(letter, wide, padded, holder);
#pragma omp target map(to : padded, holder) map(from : on_device)
  on_device = factsOf(letter, wide, padded, holder);
  for (size_t i = 0; i < on_host.size(); i++) CHECK(on_device[i] == on_host[i]);
}
