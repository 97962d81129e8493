#pragma once

#include <cstddef>
#include <functional>

namespace ferry {

// Calls work(0) to work(count - 1) on up to a thread a core. Once all have ended, rethrows the
// exception of the lowest index that threw.
void forEachInParallel(size_t count, const std::function<void(size_t)>& work);

}  // namespace ferry
