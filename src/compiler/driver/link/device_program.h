// Which units make up a link's device program, and what it is built for.
#pragma once

#include <span>
#include <vector>

#include "compiler/driver/command_line.h"
#include "compiler/driver/link/object_file.h"

namespace ferry::driver {

using Units = std::vector<const FoundUnit*>;

// Those on the link's command line if it names any; else all that the objects were compiled for.
std::vector<abi::Arch> archsToLink(const Units& units, const CommandLine& line);

// Adds the archive members that define what device code needs and the host never asked for, such
// as a `device_type(nohost)` function.
Units withDeviceDependencies(Units units, std::span<const FoundUnit> candidates,
                             const abi::Arch& arch);

// Fails, naming a file that is for another.
void checkHosts(const Units& units, abi::Host host);
// These fail, naming two files that disagree.
void checkArchitectures(const Units& units, std::span<const abi::Arch> archs);
void checkRequirements(const Units& units);

}  // namespace ferry::driver
