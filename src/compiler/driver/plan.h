// Ferry does not interpret Clang's and Flang's thousands of flags. It asks their drivers, with
// -###, which commands they would run, and then runs its own version of those.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "compiler/driver/job.h"
#include "compiler/driver/session.h"

namespace ferry::driver {

struct Plan {
  std::vector<Job> jobs;  // none for a query such as -dumpmachine
  std::string banner;     // the version lines that -v shows
  std::string diagnostics;
};

// Throws JobFailed, after showing why, when the front end's driver rejects the command line.
Plan planJobs(const Session& session);

// Reads what -### prints.
Plan parsePlan(std::string_view text);

// The front end's driver with the user's flags, and none for offloading.
Job plainDriverJob(const Session& session);

}  // namespace ferry::driver
