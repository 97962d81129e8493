#include "tools/profile/supervise.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "support/error.h"

namespace ferry::tools {
namespace {

pid_t start(const std::vector<std::string>& command, const sigset_t& mask) {
  std::vector<char*> argv(command.size() + 1);
  for (size_t i = 0; i < command.size(); i++) argv[i] = const_cast<char*>(command[i].c_str());
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &mask);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  int error = posix_spawnp(&child, argv[0], nullptr, &attributes, argv.data(), environ);
  posix_spawnattr_destroy(&attributes);
  if (error != 0) fail("cannot run '{}': {}", command[0], std::strerror(error));
  return child;
}

}  // namespace

int supervise(const std::vector<std::string>& command) {
  sigset_t watched, before;
  sigemptyset(&watched);
  for (int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, &before);
  std::signal(SIGCHLD, SIG_DFL);  // a parent may have left it ignored, which discards the status
  pid_t child = start(command, before);

  int status = 0;
  siginfo_t info;
  while (waitpid(child, &status, WNOHANG) == 0) {
    int signal = sigwaitinfo(&watched, &info);
    // The terminal has sent its own signals to the command already.
    if (signal > 0 && signal != SIGCHLD && info.si_code != SI_KERNEL) kill(child, signal);
  }
  // A signal sent to the whole group may have ended the command before it was taken here.
  timespec no_wait{};
  while (sigtimedwait(&watched, &info, &no_wait) > 0) continue;
  sigprocmask(SIG_SETMASK, &before, nullptr);
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace ferry::tools
