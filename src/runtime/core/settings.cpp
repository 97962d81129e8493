#include "runtime/core/settings.h"

#include <algorithm>
#include <limits>
#include <string>
#include <vector>

#include <unistd.h>
#include <cstdlib>
#include "support/error.h"
#include "support/text.h"

namespace ferry::runtime {
namespace {

OffloadPolicy readOffloadPolicy() {
  std::string value = setting("OMP_TARGET_OFFLOAD").value_or("default");
  if (value == "default") return OffloadPolicy::Default;
  if (value == "mandatory") return OffloadPolicy::Mandatory;
  if (value == "disabled") return OffloadPolicy::Disabled;
  const std::vector<std::string> words = {"default", "mandatory", "disabled"};
  fail("OMP_TARGET_OFFLOAD is '{}'; did you mean '{}'? It takes default, mandatory or disabled",
       value, nearest(value, words));
}

std::optional<int> readDefaultDevice() {
  std::optional<int64_t> number = integerSetting("OMP_DEFAULT_DEVICE");
  if (!number) return std::nullopt;
  return std::clamp<int64_t>(*number, std::numeric_limits<int>::min(),
                             std::numeric_limits<int>::max());
}

std::optional<int> readLocalRank() {
  // Slurm's is last: mpirun inside an allocation hands each rank the daemon's value.
  for (const char* name : {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "PMI_LOCAL_RANK",
                           "MV2_COMM_WORLD_LOCAL_RANK", "PALS_LOCAL_RANKID", "SLURM_LOCALID"})
    if (std::optional<int64_t> rank = integerSetting(name); rank && *rank >= 0) return *rank;
  return std::nullopt;
}

// The most specific of NAME_DEV_N, NAME_DEV, NAME_ALL and, if it applies to devices, NAME.
uint32_t readDeviceLimit(const std::string& name, int device, bool plain_name_applies) {
  std::vector<std::string> names = {fmt::format("{}_DEV_{}", name, device), name + "_DEV",
                                    name + "_ALL"};
  if (plain_name_applies) names.push_back(name);
  for (const std::string& candidate : names) {
    std::optional<int64_t> value = integerSetting(candidate.c_str());
    if (!value) continue;
    if (*value < 1) fail("{} is {}; set it to 1 or more, or unset it", candidate, *value);
    return std::min<int64_t>(*value, std::numeric_limits<int32_t>::max());
  }
  return 0;
}

}  // namespace

Settings readSettings() {
  return {.offload = readOffloadPolicy(),
          .apu_maps = booleanSetting("OMPX_APU_MAPS").value_or(false),
          .eager_zero_copy = booleanSetting("OMPX_EAGER_ZERO_COPY_MAPS").value_or(false),
          .default_device = readDefaultDevice(),
          .local_rank = readLocalRank()};
}

void screenHostSettings() {
  std::vector<std::string> blank;
  for (char** entry = environ; entry && *entry; entry++) {
    std::string_view text = *entry;
    if (!text.starts_with("OMP_") || text.starts_with("OMP_AFFINITY_FORMAT=")) continue;
    std::string name(text.substr(0, text.find('=')));
    if (!setting(name.c_str())) blank.push_back(name);
  }
  for (const std::string& name : blank) unsetenv(name.c_str());

  std::optional<std::string> threads = setting("OMP_NUM_THREADS");
  if (threads && threads->find_first_not_of("0123456789,") != std::string::npos)
    fail("OMP_NUM_THREADS is '{}'; set it to a positive number, or to several with commas between",
         *threads);
}

TeamLimits readTeamLimits(int device) {
  uint32_t per_team = readDeviceLimit("OMP_TEAMS_THREAD_LIMIT", device, true);
  // Job scripts set the plain OMP_THREAD_LIMIT with the host's cores in mind.
  uint32_t overall = readDeviceLimit("OMP_THREAD_LIMIT", device, false);
  return {.teams = readDeviceLimit("OMP_NUM_TEAMS", device, true),
          .threads = per_team && overall ? std::min(per_team, overall) : per_team + overall};
}

}  // namespace ferry::runtime
