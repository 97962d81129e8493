// Subroutines that do not exist. A rewrite of the tree calls one to tell a later pass what Fortran
// cannot say, and that pass removes the call.
#pragma once

#include <string_view>

namespace ferry::flang::markers {

// (x, expected, desired, before, after, %val(Relation), %val(is_ordered)): fir/atomic_compare.cpp.
inline constexpr std::string_view kCompareAndSwap = "ferry.compare_and_swap";
enum class Relation { Equal, Less, Greater };  // of x to the expected value

// (%val(categories)), just before a target region: fir/maps/default_copies.cpp.
inline constexpr std::string_view kCopyByDefault = "ferry.copy_by_default";

// (), before an empty `parallel` that has the reductions of the task after it:
// fir/task_reductions.cpp.
inline constexpr std::string_view kTaskReductions = "ferry.task_reductions";

// (allocated(x), alignment, allocator), after an ALLOCATE statement: fir/aligned_allocations.cpp.
inline constexpr std::string_view kAlign = "ferry.align";
// Which becomes (address, bytes, alignment, allocator) -> address: llvm/allocator_routines.cpp.
inline constexpr std::string_view kMoveAligned = "ferry.move_aligned";

// A C function whose name goes on with "SELECTOR_PROPERTY": llvm/traits.cpp.
inline constexpr std::string_view kHasTrait = "__ferry_trait_";
// This one does exist, but only on the host.
inline constexpr std::string_view kDeviceHasTrait = "__ferry_device_has_trait";

}  // namespace ferry::flang::markers
