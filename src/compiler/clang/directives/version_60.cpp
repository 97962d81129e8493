// What OpenMP 6.0 adds and Clang 22 lacks, where an older directive does the same.
#include <clang/Basic/TargetInfo.h>

#include "compiler/clang/directives/edits.h"

namespace ferry::driver {
namespace {

// `target data` waits for the tasks of its body, and may have dependences. With `nogroup` or
// `nowait` it need not wait, but may.
void groupTasks(Construct& construct) {
  if (!construct.canAddCode()) return;
  construct.directive.remove("nogroup");
  construct.directive.remove("priority");
  waitForDependences(construct);
  construct.inner_directives = construct.write("@taskgroup@");
}

// Each device has a copy of a `local` variable, as it has of any other while memory is not shared.
void declareLocal(Construct& construct) {
  for (Clause& clause : construct.directive.clauses) {
    if (!clause.is("local")) continue;
    if (construct.source.shares_memory || construct.source.compiler.getLangOpts().OpenMPForceUSM)
      construct.reject(clause.name,
                       "a device cannot have a 'local' variable under unified shared memory; "
                       "allocate it with omp_target_alloc");
    clause.name = construct.write("enter")[0];
  }
}

// The threads of the cpu device and of NVIDIA's GPUs always make progress independently.
void promiseProgress(Construct& construct) {
  Tokens clause = construct.directive.remove("safesync");
  if (!clause.empty() && construct.source.compiler.getTarget().getTriple().isAMDGPU())
    construct.reject(clause[0],
                     "'safesync' cannot be kept on an AMD GPU, where the threads of a wavefront "
                     "run in lock-step; synchronise them with a barrier or a lock");
}

}  // namespace

void acceptVersion60(Construct& construct) {
  const Directive& directive = construct.directive;
  if (construct.version() < 60) return;
  if (directive.startsWith("requires"))
    construct.source.shares_memory |=
        directive.has("unified_shared_memory") || directive.has("self_maps");
  if (directive.startsWith("target data")) groupTasks(construct);
  if (directive.startsWith("declare target")) declareLocal(construct);
  if (directive.has("parallel")) promiseProgress(construct);
}

}  // namespace ferry::driver
