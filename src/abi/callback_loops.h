// Flang's worksharing loops on a device are calls that take the body as a function.
#pragma once

namespace ferry::abi {

// The last argument of such a call, if no barrier is to follow the loop. Flang's own are 0 and 1.
inline constexpr unsigned char kLoopHasNowait = 2;

}  // namespace ferry::abi
