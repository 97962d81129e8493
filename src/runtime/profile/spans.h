// The records that take time, in the one form that both timelines draw.
#pragma once

#include <optional>

#include "runtime/profile/log_reader.h"

namespace ferry::profile {

enum class Activity { Host, Copy, Kernel };

// A host thread, or one queue of a device. Its spans do not overlap.
struct Track {
  std::optional<uint32_t> device;
  uint32_t number = 0;

  auto operator<=>(const Track&) const = default;
  // "host thread 0", "device 1 queue 0".
  std::string name() const;
};

struct Span {
  Activity activity;
  Track track;
  uint64_t subject;  // spans of one process and activity with equal subjects have equal labels
  int64_t start;     // since the run began
  uint64_t duration;
  uint64_t bytes = 0;
};

std::optional<Span> spanOf(const Process& process, const Record& record);

// "target a.c:12", "x to device a.c:12", "triad a.c:12".
std::string label(const Process& process, const Span& span);

}  // namespace ferry::profile
