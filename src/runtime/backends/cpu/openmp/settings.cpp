#include "runtime/backends/cpu/openmp/settings.h"

#include <algorithm>

#include "runtime/backends/cpu/machine.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::backends::cpu {
namespace {

// "[MODIFIER:]KIND[,CHUNK]"
void readSchedule(TaskSettings& into) {
  std::string name = deviceVariable("OMP_SCHEDULE");
  std::optional<std::string> text = setting(name.c_str());
  if (!text) return;
  const std::vector<std::string> kinds = {"static", "dynamic", "guided", "auto"};
  std::vector<std::string> parts = split(text->substr(text->find(':') + 1), ',');
  auto kind = parts.empty() ? kinds.end() : std::ranges::find(kinds, parts[0]);
  std::optional<int64_t> chunk = parts.size() > 1 ? parseInteger(parts[1]) : 0;
  if (kind == kinds.end() || !chunk)
    fail("{} is '{}'; set it to static, dynamic, guided or auto, with an optional ',CHUNK'", name,
         *text);
  into.schedule = kScheduleStatic + (kind - kinds.begin());
  if (text->starts_with("monotonic:")) into.schedule |= kScheduleMonotonic;
  into.chunk = std::clamp<int64_t>(*chunk, 0, INT32_MAX);
}

TaskSettings readTaskSettings() {
  TaskSettings read;
  readSchedule(read);
  read.dynamic = booleanSetting(deviceVariable("OMP_DYNAMIC").c_str()).value_or(false);
  int64_t levels = booleanSetting("OMP_NESTED").value_or(false) ? kSupportedActiveLevels : 1;
  levels = integerSetting(deviceVariable("OMP_MAX_ACTIVE_LEVELS").c_str()).value_or(levels);
  read.max_active_levels = std::clamp<int64_t>(levels, 0, kSupportedActiveLevels);
  return read;
}

}  // namespace

Settings& settings() {
  static Settings read{.initial = readTaskSettings(),
                       .cancellation = booleanSetting("OMP_CANCELLATION").value_or(false),
                       .max_task_priority = static_cast<int32_t>(
                           integerSetting("OMP_MAX_TASK_PRIORITY").value_or(0))};
  return read;
}

}  // namespace ferry::backends::cpu
