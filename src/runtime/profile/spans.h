// The records that take time, in the one form that both timelines draw.
#pragma once

#include <optional>

#include "runtime/profile/log_reader.h"

namespace ferry::profile {

enum class Activity { Host, Copy, Kernel };

struct Span {
  Activity activity;
  uint32_t owner;    // the host thread or the device
  uint64_t subject;  // spans of one process and activity with equal subjects have equal labels
  int64_t start;     // since the run began
  uint64_t duration;
  uint64_t bytes = 0;
};

std::optional<Span> spanOf(const Process& process, const Record& record);

// "host thread 0", "device 1 copies".
std::string laneName(const Span& span);

// "target a.c:12", "x to device a.c:12", "triad a.c:12".
std::string label(const Process& process, const Span& span);

}  // namespace ferry::profile
