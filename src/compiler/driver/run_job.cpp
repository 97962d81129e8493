#include "compiler/driver/run_job.h"

#include <csignal>
#include <cstring>

#include "support/error.h"
#include "support/files.h"
#include "support/parallel.h"
#include "support/text.h"

namespace ferry::driver {
namespace fs = std::filesystem;
namespace {

constexpr size_t kLongestCommand = 100'000;  // bytes; Linux promises 128 KiB

// Several compiles read the one source, so standard input is kept in a file.
fs::path savedStandardInput(const Session& session) {
  static const fs::path saved = [&] {
    fs::path path = session.temporary(".stdin");
    writeFile(path, readFile("/dev/stdin"));
    return path;
  }();
  return saved;
}

void removeOutput(const Job& job) {
  std::error_code ignored;
  if (is_regular_file(fs::symlink_status(job.output(), ignored))) fs::remove(job.output(), ignored);
}

// Flang says this for every version after 3.1, Ferry's default included, and no flag silences it.
void removeVersionNotice(std::string& output) {
  size_t notice = output.find(" in flang is still incomplete");
  if (notice == std::string::npos) return;
  size_t start = output.rfind('\n', notice) + 1;
  output.erase(start, output.find('\n', notice) + 1 - start);
}

bool crashed(const ProcessResult& result) {
  return result.signal != 0 ||
         result.output.find("PLEASE submit a bug report") != std::string::npos;
}

// What precedes the stack dump in a crash, cut down to the first complaint.
std::string firstError(std::string_view output) {
  for (const std::string& line : split(output.substr(0, output.find("PLEASE submit")), '\n'))
    for (const char* mark : {"error: ", "LLVM ERROR", "Assertion", "UNREACHABLE"})
      if (line.find(mark) != std::string::npos) return line + '\n';
  return "";
}

[[noreturn]] void reportCrash(const Job& job, const std::string& source,
                              const ProcessResult& result) {
  fmt::print(stderr, "{}", firstError(result.output));
  std::string program = fs::path(job.words[0]).filename();
  if (result.signal == SIGKILL)
    fail("{} was killed while building '{}', perhaps for lack of memory", program, source);
  std::string how = result.signal != 0 ? fmt::format(" ({})", strsignal(result.signal)) : "";
  std::string target = job.has("-fopenmp-is-target-device")
                           ? " for " + job.valueAfter("-target-cpu").value_or("a device")
                           : "";
  fail("{} crashed{} while building '{}'{}; no output was written. -v shows its command and stack",
       program, how, source, target);
}

void check(const Job& job, const std::string& source, const ProcessResult& result,
           const Session& session) {
  if (result.status == 0) return;
  removeOutput(job);
  bool interrupted = result.signal == SIGINT || result.signal == SIGPIPE;
  if (interrupted) throw JobFailed{result.status};
  if (!crashed(result) || session.command_line.verbose) fmt::print(stderr, "{}", result.output);
  if (crashed(result)) reportCrash(job, source, result);
  throw JobFailed{result.status};
}

std::vector<std::string> commandThatFits(const Job& job, const Session& session) {
  size_t bytes = 0;
  for (const std::string& word : job.words) bytes += word.size() + 1 + sizeof(char*);
  if (bytes < kLongestCommand) return job.words;

  auto rest = job.words.begin() + (job.isFrontEnd() ? 2 : 1);
  fs::path response = session.temporary(".rsp");
  writeFile(response, Job{{rest, job.words.end()}}.text(true));
  std::vector<std::string> command(job.words.begin(), rest);
  command.push_back("@" + response.string());
  return command;
}

}  // namespace

ProcessResult execute(const Job& job, Capture capture, const Session& session) {
  fs::path input = job.isFrontEnd() && job.input() == "-" ? savedStandardInput(session) : "";
  ProcessResult result = runProcess(commandThatFits(job, session), capture, input);
  removeVersionNotice(result.output);
  return result;
}

void announce(const Job& job, const Session& session) {
  const CommandLine& line = session.command_line;
  if (line.verbose || line.dry_run) fmt::print(stderr, "{}\n", job.text(line.dry_run));
}

void runJob(const Job& job, const std::string& source, const Session& session) {
  announce(job, session);
  ProcessResult result = execute(job, Capture::Stderr, session);
  check(job, source, result, session);
  fmt::print(stderr, "{}", result.output);
}

void runDeviceJobs(std::span<const Job> jobs, const std::string& source, const Session& session) {
  std::vector<ProcessResult> results(jobs.size());
  for (const Job& job : jobs) announce(job, session);
  forEachInParallel(jobs.size(), [&](size_t index) {
    results[index] = execute(jobs[index], Capture::Stderr, session);
  });
  for (size_t index = 0; index < jobs.size(); index++)
    check(jobs[index], source, results[index], session);
}

}  // namespace ferry::driver
