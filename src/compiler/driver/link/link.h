#pragma once

#include "compiler/driver/job.h"
#include "compiler/driver/session.h"

namespace ferry::driver {

bool isLink(const Job& job);

// The host linker's command for a link that the front end's driver planned, with Ferry's runtime in
// place of LLVM's.
Job hostLinkJob(Job planned, const Session& session);

// Builds the device images of the objects that the command names, and runs it with them added.
void link(Job host_link, const Session& session);

}  // namespace ferry::driver
