#pragma once

#include "runtime/core/tasks/task.h"

namespace ferry::runtime {

// For a task that Flang's code has just filled in. Flang maps an assumed-shape array through a
// temporary descriptor on the stack, which is overwritten or gone when a deferred task runs. This
// gives the task its own copy of each, and points its frame at that.
void keepDescriptors(Task& task);

}  // namespace ferry::runtime
