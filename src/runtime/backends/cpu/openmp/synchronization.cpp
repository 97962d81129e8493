// Barriers, the constructs that one member runs, cancellation, and the error directive.
#include <string>

#include "abi/place.h"
#include "runtime/backends/cpu/fatal.h"
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"

namespace ferry::backends::cpu {
namespace {

enum CancelKind : int32_t { kParallel = 1, kLoop, kSections, kTaskgroup };

SourceLocation sourceOf(Place place) {
  abi::Place where = abi::parsePlace(place ? place->place : nullptr);
  if (where.file == "unknown") return {};
  return {std::string(where.file), where.line, where.column};
}

void barrierSkipped(Place place) {
  stopProgram(
      Error("some threads of a team wait at this barrier, and others skip it; every thread "
            "must reach it, so move it out of the condition or loop that they differ in",
            sourceOf(place)));
}

void plainBarrier(Place place, Unused = 0) {
  if (!barrier(currentThread())) barrierSkipped(place);
}

int32_t cancellableBarrier(Place place, Unused) {
  Thread& thread = currentThread();
  if (!thread.team.cancelled) plainBarrier(place);
  return thread.team.cancelled;
}

int32_t masked(Place, Unused, int32_t filter) {
  return static_cast<int32_t>(currentThread().number) == filter;
}

int32_t master(Place, Unused) { return currentThread().number == 0; }

int32_t single(Place, Unused) {
  Thread& thread = currentThread();
  uint64_t earlier = thread.singles_met++;
  return thread.team.singles_taken.compare_exchange_strong(earlier, earlier + 1);
}

void copyPrivate(Place place, Unused, size_t /*bytes*/, void* variables,
                 void (*copy)(void* to, void* from), int32_t is_source) {
  Thread& thread = currentThread();
  if (is_source) thread.team.broadcast = variables;
  plainBarrier(place);
  if (!is_source) copy(variables, thread.team.broadcast);
  plainBarrier(place);
}

std::atomic<bool>* cancellationFlag(int32_t kind) {
  Thread& thread = currentThread();
  if (kind == kParallel) return &thread.team.cancelled;
  if (kind != kTaskgroup) return &thread.team.worksharing_cancelled;
  return thread.task->group ? &thread.task->group->cancelled : nullptr;
}

int32_t cancel(Place, Unused, int32_t kind) {
  std::atomic<bool>* flag = cancellationFlag(kind);
  if (!flag || !settings().cancellation) return 0;
  *flag = true;
  currentThread().team.changes.bump();
  return 1;
}

int32_t cancellationPoint(Place, Unused, int32_t kind) {
  std::atomic<bool>* flag = cancellationFlag(kind);
  return flag && *flag;
}

void errorDirective(Place place, int32_t severity, const char* message) {
  constexpr int32_t kWarning = 1;
  std::string text = message ? message : "an error directive was reached";
  if (severity != kWarning) stopProgram(Error(text, sourceOf(place)));
  printDiagnostic("warning", sourceOf(place), text);
}

}  // namespace

EntryPoints synchronizationEntryPoints() {
  return {{"__kmpc_barrier", plainBarrier}, {"__kmpc_cancel_barrier", cancellableBarrier},
          {"__kmpc_master", master},        {"__kmpc_masked", masked},
          {"__kmpc_single", single},        {"__kmpc_copyprivate", copyPrivate},
          {"__kmpc_cancel", cancel},        {"__kmpc_cancellationpoint", cancellationPoint},
          {"__kmpc_error", errorDirective}, {"__ferry_barrier_skipped", barrierSkipped}};
}

}  // namespace ferry::backends::cpu
