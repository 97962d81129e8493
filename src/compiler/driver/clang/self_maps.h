// The driver's half of OpenMP 6.0's self maps in C and C++: see plugin/self_maps.cpp.
#pragma once

#include <filesystem>

#include "compiler/driver/job.h"
#include "compiler/driver/session.h"

namespace llvm {
class Module;
}

namespace ferry::driver {

// Has the job load the plug-in, and returns whether its OpenMP version has self maps. If so,
// the job creates `marker_file` if the source says `requires self_maps`.
bool loadPlugin(Job& job, const Session& session, const std::filesystem::path& marker_file = {});

// Gives the items that the plug-in disguised the map type that the runtime knows.
void revealSelfMaps(llvm::Module& host);

}  // namespace ferry::driver
