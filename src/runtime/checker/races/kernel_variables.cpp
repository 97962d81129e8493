#include "runtime/checker/races/kernel_variables.h"

#include <array>

#include "runtime/checker/memory/shadow.h"

namespace ferry::checker {
namespace {

constinit ForkSafe<> mutex;
constinit std::array<KernelVariable, 4096> ring{};
constinit size_t added = 0;

}  // namespace

void addKernelVariable(const KernelVariable& variable) {
  std::scoped_lock lock(mutex);
  ring[added++ % ring.size()] = variable;
}

std::optional<KernelVariable> kernelVariableAt(Address address) {
  if (!shadow::isKernelLocal(shadow::at(address))) return std::nullopt;
  std::scoped_lock lock(mutex);
  for (size_t age = 1; age <= std::min(added, ring.size()); age++)
    if (const KernelVariable& variable = ring[(added - age) % ring.size()];
        variable.range.contains(address))
      return variable;
  return std::nullopt;
}

}  // namespace ferry::checker
