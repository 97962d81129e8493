#include "runtime/core/last_thread.h"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>
#include <thread>

namespace ferry::runtime {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::milliseconds kWatchPeriod{50};

pthread_key_t main_thread_key;

// A field of a thread's status; empty once the thread has gone.
std::string statusField(const fs::path& thread, const std::string& name) {
  std::ifstream status(thread / "status");
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(name + ":\t")) return line.substr(name.size() + 2);
  return {};
}

bool onlyOwnThreadsLeft() {
  if (!statusField("/proc/self", "State").starts_with('Z')) return false;
  size_t threads = 1;  // the main thread stays listed
  std::error_code failed;
  for (fs::directory_iterator thread("/proc/self/task", failed), end; thread != end;
       thread.increment(failed))
    threads += thread->path().filename() != std::to_string(getpid()) &&
               statusField(*thread, "Name").starts_with("ferry-");
  // The kernel's own count, since a listing can miss a thread while others come and go.
  return statusField("/proc/self", "Threads") == std::to_string(threads);
}

void* watch(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "ferry-exit");
  sigset_t all, usual;  // signals are for the program's own threads
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &usual);
  while (!onlyOwnThreadsLeft()) std::this_thread::sleep_for(kWatchPeriod);
  pthread_sigmask(SIG_SETMASK, &usual, nullptr);
  std::exit(EXIT_SUCCESS);
}

void startWatching(void* /*unused*/) {
  pthread_t thread;
  if (pthread_create(&thread, nullptr, watch, nullptr) == 0) pthread_detach(thread);
}

void watchWhenThisThreadEnds() { pthread_setspecific(main_thread_key, &main_thread_key); }

}  // namespace

void endWithLastThreadOfProgram() {
  pthread_key_create(&main_thread_key, startWatching);
  // Another thread cannot ask to be told when the main one ends.
  if (gettid() == getpid())
    watchWhenThisThreadEnds();
  else
    startWatching(nullptr);
  pthread_atfork(nullptr, nullptr, watchWhenThisThreadEnds);
}

}  // namespace ferry::runtime
