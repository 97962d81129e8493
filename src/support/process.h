// Running other programs. No shell is involved, so arguments stay text.
#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>

namespace ferry {

struct ProcessResult {
  int status = 0;      // the exit code, or 128 + the signal
  int signal = 0;      // 0 when it exited by itself
  std::string output;  // whatever was captured
};

enum class Capture { Nothing, Stderr, Both };

// Runs command[0], found on PATH, and waits for it. Fails if it cannot be started. It reads the
// file `input`, or else this process's standard input.
ProcessResult runProcess(std::span<const std::string> command, Capture capture = Capture::Nothing,
                         const std::filesystem::path& input = {});

// Runs a command and outlives it: an interrupt or a request to end reaches the command, and leaves
// this process to report. Returns a status as in ProcessResult.
int superviseProcess(std::span<const std::string> command);

std::optional<std::filesystem::path> findOnPath(std::string_view program);

}  // namespace ferry
