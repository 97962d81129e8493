#pragma once

#include <span>
#include <string>

#include "compiler/driver/job.h"
#include "compiler/driver/session.h"
#include "support/process.h"

namespace ferry::driver {

// A program failed and has already told the user why.
struct JobFailed {
  int status = 1;
};

// Runs a job and nothing more. One that is too long for the kernel goes through a response file.
ProcessResult execute(const Job& job, Capture capture, const Session& session);

// Shows the job under -v and -###.
void announce(const Job& job, const Session& session);

// Runs a job and shows what it printed. When it fails, its output file is removed and JobFailed is
// thrown; when it crashes, an Error that names `source` follows its first error.
void runJob(const Job& job, const std::string& source, const Session& session);

// Runs the device compiles of one source in parallel. The host's compile has already given the
// warnings, so they print nothing unless one fails, and then only the first that does.
void runDeviceJobs(std::span<const Job> jobs, const std::string& source, const Session& session);

}  // namespace ferry::driver
