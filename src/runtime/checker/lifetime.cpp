// The checker starts before the program's constructors, and has the last word on its exit status.
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include <pthread.h>
#include "runtime/checker/launch.h"
#include "runtime/checker/listener.h"
#include "runtime/checker/options.h"
#include "runtime/checker/races/cells.h"
#include "runtime/checker/races/tasks.h"
#include "runtime/checker/report/report.h"

namespace ferry::checker {
namespace {

// Registered first, so it runs after the program's exit handlers and destructors.
void atExit(int status, void* /*unused*/) {
  finishTasks();
  if (options().detect_leaks) reportLeaks();
  if (!foundErrors() || status != 0) return;
  std::fflush(nullptr);
  _exit(options().exitcode);
}

[[gnu::constructor]] void start() {
  detail::runtime = __ferry_attach_checker(&listener());
  lock_gate = runtime().lock_gate;
  pthread_atfork(nullptr, nullptr, forgetLaunches);
  try {
    shadow::start(options().detect_races);
    if (options().detect_races) startCells();
    startReporting(runtime().endProgram);
  } catch (const Error& error) {
    printError(error);
    _exit(1);
  }
  on_exit(atExit, nullptr);
}

}  // namespace
}  // namespace ferry::checker
