#pragma once

#include "compiler/driver/job.h"
#include "compiler/driver/session.h"

namespace ferry::driver {

// Does the work of `job`, the host-only `flang -fc1` command that Flang's driver would run for one
// source, so that its output holds device code too.
void compileFortran(Job job, const Session& session);

// The same `flang -fc1` command, for ferry-flang.
Job withOurFrontEnd(Job job, const Session& session);

}  // namespace ferry::driver
