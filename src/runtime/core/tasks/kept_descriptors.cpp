#include "runtime/core/tasks/kept_descriptors.h"

namespace ferry::runtime {
namespace {

thread_local std::vector<std::vector<uintptr_t>> kept;

}  // namespace

void* keepForNextTask(std::span<const uintptr_t> descriptor, size_t index) {
  if (index >= kept.size()) kept.resize(index + 1);
  kept[index].assign(descriptor.begin(), descriptor.end());
  return kept[index].data();
}

void takeKeptDescriptors(Task& task) { std::swap(task.descriptors, kept); }

}  // namespace ferry::runtime
