// What an MPI launcher (Open MPI, MPICH or Slurm) says of this process. Nothing without one.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace ferry {

std::optional<int64_t> worldRank();

// Among the ranks on this node.
std::optional<int64_t> localRank();
std::optional<int64_t> localRankCount();

// "out.json" becomes "out.rank3.json" under a launcher, so that ranks keep their own files.
std::filesystem::path pathForThisRank(const std::filesystem::path& path);

}  // namespace ferry
