// The names of the locals that a kernel's threads and tasks share, for reports.
#pragma once

#include <optional>

#include "runtime/checker/types.h"

namespace ferry::checker {

struct KernelVariable {
  Range range;
  const char* name;  // empty when unknown
};

void addKernelVariable(const KernelVariable& variable);
// Only the latest few thousand are remembered.
std::optional<KernelVariable> kernelVariableAt(Address address);

}  // namespace ferry::checker
