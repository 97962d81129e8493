// A Fortran directive names its items by temporary descriptors, which are overwritten or gone by
// the time a deferred task runs. So one with `nowait` has each copied just before it makes its
// task.
#pragma once

#include <span>

#include "runtime/core/tasks/task.h"

namespace ferry::runtime {

// `index` counts the directive's descriptors from 0. Returns the copy.
void* keepForNextTask(std::span<const uintptr_t> descriptor, size_t index);
// The copies then last as long as the task.
void takeKeptDescriptors(Task& task);

}  // namespace ferry::runtime
