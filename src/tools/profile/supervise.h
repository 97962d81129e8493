#pragma once

#include <string>
#include <vector>

namespace ferry::tools {

// Runs a command and outlives it: an interrupt or a request to end reaches the command, and leaves
// this process to report. Returns the exit status as a shell would give it.
int supervise(const std::vector<std::string>& command);

}  // namespace ferry::tools
