#pragma once

#include "abi/arch.h"
#include "compiler/driver/job.h"
#include "compiler/driver/session.h"

namespace ferry::driver {

bool isDeviceJob(const Job& job);
abi::Arch archOfDeviceJob(const Job& job);

// Makes one of Clang's device compiles give plain, unoptimised IR, and leaves warnings, reports
// and instrumentation to the host's.
void adaptDeviceJob(Job& job, const Session& session);

}  // namespace ferry::driver
