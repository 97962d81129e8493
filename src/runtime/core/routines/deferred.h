// The asynchronous routines, each of which is a target task.
#pragma once

#include <functional>
#include <span>

namespace ferry::runtime {

// `objects` are the values of omp_depend_t variables.
void runAsTargetTask(std::function<void()> work, std::span<void* const> objects);

}  // namespace ferry::runtime
