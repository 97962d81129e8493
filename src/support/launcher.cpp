#include "support/launcher.h"

#include <fmt/core.h>

#include <initializer_list>

#include "support/text.h"

namespace ferry {
namespace {

// Slurm comes last in each list: mpirun inside a job inherits the variables of the job's one task.
std::optional<int64_t> firstSet(std::initializer_list<const char*> variables) {
  for (const char* variable : variables)
    if (std::optional<int64_t> value = integerSetting(variable); value >= 0) return value;
  return std::nullopt;
}

// The list is like "4(x2),3": four tasks on each of two nodes, then three.
std::optional<int64_t> slurmTasksOnThisNode() {
  int64_t node = integerSetting("SLURM_NODEID").value_or(0);
  for (std::string item : split(setting("SLURM_STEP_TASKS_PER_NODE").value_or(""), ',')) {
    std::erase_if(item, [](char letter) { return letter == '(' || letter == ')'; });
    std::vector<std::string> parts = split(item, 'x');
    if (parts.empty()) break;
    node -= parts.size() > 1 ? parseInteger(parts[1]).value_or(1) : 1;
    if (node < 0) return parseInteger(parts[0]);
  }
  return std::nullopt;
}

}  // namespace

std::optional<int64_t> worldRank() {
  return firstSet({"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "SLURM_PROCID"});
}

std::optional<int64_t> localRank() {
  return firstSet({"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "SLURM_LOCALID"});
}

std::optional<int64_t> localRankCount() {
  std::optional<int64_t> count = firstSet({"OMPI_COMM_WORLD_LOCAL_SIZE", "MPI_LOCALNRANKS"});
  return count ? count : slurmTasksOnThisNode();
}

std::filesystem::path pathForThisRank(const std::filesystem::path& path) {
  // Slurm gives a rank to a batch script too, but only a launcher gives a count.
  std::optional<int64_t> rank = worldRank();
  if (!rank || !localRankCount()) return path;
  return path.parent_path() /
         fmt::format("{}.rank{}{}", path.stem().string(), *rank, path.extension().string());
}

}  // namespace ferry
