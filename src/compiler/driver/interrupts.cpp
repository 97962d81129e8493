#include "compiler/driver/interrupts.h"

#include <llvm/Support/ErrorHandling.h>
#include <semaphore.h>

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "support/error.h"

namespace ferry::driver {
namespace {

std::atomic<const std::filesystem::path*> scratch;
std::atomic<int> caught_signal;
sem_t signalled;

void removeScratch() {
  std::error_code ignored;
  std::filesystem::remove_all(*scratch, ignored);
}

// A handler may do next to nothing, so it wakes a thread that does the rest.
void onSignal(int signal) {
  caught_signal = signal;
  sem_post(&signalled);
}

void awaitSignal() {
  while (sem_wait(&signalled) != 0) {
  }
  removeScratch();
  std::signal(caught_signal, SIG_DFL);
  std::raise(caught_signal);
}

void onFatalError(void* /*unused*/, const char* reason, bool /*wants_report*/) {
  printDiagnostic("error", {}, fmt::format("LLVM cannot build this device code: {}", reason));
  removeScratch();
  std::_Exit(1);
}

}  // namespace

void removeOnAbruptExit(const std::filesystem::path& folder) {
  scratch = new std::filesystem::path(folder);  // outlives the destructors of statics
  sem_init(&signalled, 0, 0);
  std::thread(awaitSignal).detach();
  for (int signal : {SIGHUP, SIGINT, SIGTERM})
    if (std::signal(signal, onSignal) == SIG_IGN) std::signal(signal, SIG_IGN);
  llvm::install_fatal_error_handler(onFatalError);
}

}  // namespace ferry::driver
