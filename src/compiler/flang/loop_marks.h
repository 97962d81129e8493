// How the rewrites in tree/loops/ tell the passes in fir/loops/ about a loop's variables. Its body
// gets an empty `associate` for each, whose name starts with one of these.
#pragma once

#include <string_view>

namespace ferry::flang {

// The variable leaves the loop with its value at the end of the last iteration.
inline constexpr std::string_view kLastValue = "last.value";
// The same, but that iteration is the one that reaches the `associate`.
inline constexpr std::string_view kThisValue = "this.value";
// The step of a linear variable, whose own mark comes next.
inline constexpr std::string_view kLinearStep = "linear.step";
inline constexpr std::string_view kLinearVariable = "linear.variable";

}  // namespace ferry::flang
