// How fir/loops/schedules.cpp tells llvm/schedules.cpp about a loop's clauses: by a call of this
// function just before the loop.
#pragma once

#include <cstdint>
#include <string_view>

namespace ferry::flang {

inline constexpr std::string_view kScheduleMark = "__ferry_schedule";

// Each has 64 bits.
enum ScheduleOperand : unsigned {
  kThreadSchedule,  // an abi::Schedule, or kNoSchedule
  kThreadChunk,
  kTeamSchedule,  // likewise
  kTeamChunk,
  kHasNowait,
};

inline constexpr int64_t kNoSchedule = 0;

}  // namespace ferry::flang
