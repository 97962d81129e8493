#include "runtime/core/routines/deferred.h"

#include <memory>
#include <vector>

#include "runtime/core/fatal.h"
#include "runtime/core/tasks/target_tasks.h"

namespace ferry::runtime {
namespace {

using Work = std::function<void()>;

int32_t runWork(int32_t /*thread*/, TaskFrame* frame) {
  std::unique_ptr<Work> work(*static_cast<Work**>(frame->shared));
  guarded(*work);
  return 0;
}

}  // namespace

void runAsTargetTask(Work work, std::span<void* const> objects) {
  std::vector<Dependence> dependences;
  for (void* object : objects) {
    // The element before the first holds their number.
    const auto* first = static_cast<const Dependence*>(object);
    dependences.insert(dependences.end(), first, first + first[-1].address);
  }
  int32_t thread = __kmpc_global_thread_num(&kOwnIdent);
  TaskFrame* frame = tasks::createTargetTask(&kOwnIdent, thread,
                                             {.shared_bytes = sizeof(Work*), .routine = runWork});
  *static_cast<Work**>(frame->shared) = new Work(std::move(work));
  if (tasks::isTargetTask(*frame))
    tasks::submitTargetTask(thread, *frame, dependences);
  else
    __kmpc_omp_task_with_deps(&kOwnIdent, thread, frame, std::ssize(dependences),
                              dependences.data(), 0, nullptr);
}

}  // namespace ferry::runtime
