// The usual cases of the race check, inlined into cpu kernels by
// compiler/passes/checker/inline_check.cpp. Where one of these returns false, the kernel calls the
// checker's library.
#include "abi/race_cells.h"

namespace ferry::abi::check {
extern "C" {

[[gnu::always_inline]] bool __ferry_check_quick_access(const Position* position,
                                                       const Window* windows, uint64_t address,
                                                       uint32_t bytes, uint32_t site_flags) {
  const Window& window = windows[Window::indexOf(site_flags)];
  if (!window.holds(site_flags, address) || position->label == 0) return false;
  return cellAt(window.origin, address / bytes * bytes).recordQuickly(position->label, site_flags);
}

[[gnu::always_inline]] bool __ferry_check_quick_step(Position* position, Step step,
                                                     uint64_t iteration) {
  if (position->repeats != step) return false;
  position->iteration = iteration;
  position->label = position->without_iteration |
                    label::hashed(iteration | kIterationUnit) * position->iteration_factor;
  return true;
}

}  // extern "C"
}  // namespace ferry::abi::check
