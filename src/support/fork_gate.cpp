#include "support/fork_gate.h"

#include <algorithm>
#include <chrono>
#include <thread>

namespace ferry {
namespace {

constexpr std::chrono::seconds kPatience{1};
constexpr std::chrono::microseconds kNap{20};

}  // namespace

void waitBriefly(const std::function<bool()>& is_over) {
  auto deadline = std::chrono::steady_clock::now() + kPatience;
  while (!is_over() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(kNap);
}

void ForkGate::waitOutside(const Visitor& visitor) {
  do {
    countOf(visitor)--;
    while (closed_) std::this_thread::sleep_for(kNap);
    countOf(visitor)++;
  } while (closed_);
}

void ForkGate::close(Visitor& self) {
  // The closer comes and goes uncounted.
  if (self.depth++ != 0) countOf(self)--;
  while (closed_.exchange(true)) std::this_thread::sleep_for(kNap);
  waitBriefly([&] {
    return std::ranges::all_of(counters_,
                               [](const Counter& counter) { return counter.inside == 0; });
  });
}

void ForkGate::open(Visitor& self, bool in_child) {
  if (in_child)
    for (Counter& counter : counters_) counter.inside = 0;
  if (--self.depth != 0) countOf(self)++;
  closed_ = false;
}

}  // namespace ferry
