#include "runtime/core/fatal.h"

#include <unistd.h>

#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <new>
#include <optional>

#include "runtime/core/host_openmp.h"
#include "runtime/core/services/failure_watch.h"
#include "runtime/events/stream.h"

namespace ferry::runtime {
namespace {

std::atomic<pid_t> failed_thread{0};

// Returns only in the first thread to fail.
void claimFailure(int status) {
  pid_t first = 0;
  if (failed_thread.compare_exchange_strong(first, gettid())) return;
  if (first == gettid()) {  // again, in an exit handler
    std::fflush(nullptr);
    _exit(status);
  }
  while (true) pause();
}

[[noreturn]] void leave(int status) {
  // Exit handlers flush Fortran's units, but libomp's are safe only in the initial thread with no
  // team at work.
  if (gettid() == getpid() && !host_openmp::inParallel()) std::exit(status);
  announceProgramEnd();
  std::fflush(nullptr);
  _exit(status);
}

}  // namespace

void fatal(const std::exception& error, const SourceLocation& fallback) {
  claimFailure(EXIT_FAILURE);
  const auto* ours = dynamic_cast<const Error*>(&error);
  bool no_memory = dynamic_cast<const std::bad_alloc*>(&error) != nullptr;
  SourceLocation where = ours && ours->where().known() ? ours->where() : fallback;
  if (std::optional<services::KernelFailure> failure = services::kernelFailure()) {
    if (const std::optional<Error>& cause = failure->error)
      printDiagnostic("error", cause->where().known() ? cause->where() : where, cause->what());
    leave(failure->exit_status);
  }
  std::fflush(stdout);
  printDiagnostic("error", where, no_memory ? "the host is out of memory" : error.what());
  leave(EXIT_FAILURE);
}

void endProgram(int status) {
  claimFailure(status);
  leave(status);
}

bool programFailed() { return failed_thread.load(std::memory_order_relaxed) != 0; }

void announceProgramEnd() {
  static std::atomic<bool> announced{false};
  if (!announced.exchange(true)) events::emit(&events::Listener::programEnds);
}

}  // namespace ferry::runtime
