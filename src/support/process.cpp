#include "support/process.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <vector>

#include "support/error.h"
#include "support/text.h"

namespace ferry {
namespace {

std::string readUntilClosed(int descriptor) {
  std::string text;
  std::array<char, 4096> block;
  for (ssize_t size; (size = read(descriptor, block.data(), block.size())) != 0;) {
    if (size > 0) text.append(block.data(), size);
    if (size < 0 && errno != EINTR) break;
  }
  return text;
}

// Returns 0, or the error.
int spawn(pid_t& child, std::span<const std::string> command,
          const posix_spawn_file_actions_t* actions, const posix_spawnattr_t* attributes) {
  std::vector<char*> argv;
  for (const std::string& word : command) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  return posix_spawnp(&child, argv[0], actions, attributes, argv.data(), environ);
}

void checkStarted(std::span<const std::string> command, int error) {
  if (error != 0) fail("cannot run '{}': {}", command[0], std::strerror(error));
}

int shellStatus(int status) {
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

}  // namespace

ProcessResult runProcess(std::span<const std::string> command, Capture capture,
                         const std::filesystem::path& input) {
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot open a pipe: {}", std::strerror(errno));
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (capture != Capture::Nothing) posix_spawn_file_actions_adddup2(&actions, ends[1], 2);
  if (capture == Capture::Both) posix_spawn_file_actions_adddup2(&actions, ends[1], 1);
  if (!input.empty()) posix_spawn_file_actions_addopen(&actions, 0, input.c_str(), O_RDONLY, 0);
  pid_t child = 0;
  int error = spawn(child, command, &actions, nullptr);
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  ProcessResult result{.output = readUntilClosed(ends[0])};
  close(ends[0]);
  checkStarted(command, error);

  int status = 0;
  while (waitpid(child, &status, 0) < 0)
    if (errno != EINTR) fail("cannot wait for '{}': {}", command[0], std::strerror(errno));
  result.signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
  result.status = shellStatus(status);
  return result;
}

int superviseProcess(std::span<const std::string> command) {
  sigset_t watched, before;
  sigemptyset(&watched);
  for (int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGHUP}) sigaddset(&watched, signal);
  sigprocmask(SIG_BLOCK, &watched, &before);
  std::signal(SIGCHLD, SIG_DFL);  // a parent may have left it ignored, which discards the status
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &before);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  pid_t child = 0;
  int error = spawn(child, command, nullptr, &attributes);
  posix_spawnattr_destroy(&attributes);
  checkStarted(command, error);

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
  return shellStatus(status);
}

std::optional<std::filesystem::path> findOnPath(std::string_view program) {
  const char* folders = std::getenv("PATH");
  for (const std::string& folder : split(folders ? folders : "", ':')) {
    std::filesystem::path path = std::filesystem::path(folder) / program;
    std::error_code ignored;
    if (is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

}  // namespace ferry
