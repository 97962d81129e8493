// Teams are kept between launches, since touching their stacks for the first time is slow.
#pragma once

#include <memory>

#include "runtime/backends/sim/team.h"

namespace ferry::backends::sim {

// Prepared for the grid.
std::unique_ptr<Team> borrowTeam(const Grid& grid);
// Only a team whose threads have all ended.
void returnTeam(std::unique_ptr<Team> team);

}  // namespace ferry::backends::sim
