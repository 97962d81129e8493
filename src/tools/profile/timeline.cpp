#include "tools/profile/timeline.h"

#include <algorithm>
#include <utility>

namespace ferry::tools {
namespace {

constexpr size_t kBarsInALane = 30'000;
constexpr uint32_t kHostLanes = 8, kQueueLanes = 20;

void append(Timeline::Lane& lane, const Timeline::Bar& bar) {
  if (!lane.bars.empty()) {
    Timeline::Bar& last = lane.bars.back();
    int64_t start = std::min(last.start, bar.start), end = std::max(last.end, bar.end);
    if (static_cast<uint64_t>(end) - start <= static_cast<uint64_t>(lane.resolution)) {
      last = {start, end, last.label, last.count + bar.count};
      return;
    }
  }
  lane.bars.push_back(bar);
}

void coarsen(Timeline::Lane& lane, size_t most_bars) {
  while (lane.bars.size() > most_bars && lane.resolution < INT64_MAX / 2) {
    lane.resolution = std::max<int64_t>(lane.resolution * 2, 1000);
    for (const Timeline::Bar& bar : std::exchange(lane.bars, {})) append(lane, bar);
  }
}

}  // namespace

Timeline::Timeline(size_t processes)
    : most_bars_(std::max<size_t>(kBarsInALane / std::max<size_t>(processes, 1), 200)) {}

void Timeline::processBegins(const profile::Process& /*process*/) { label_of_.clear(); }

void Timeline::consume(const profile::Process& process, const profile::Record& record) {
  std::optional<profile::Span> span = profile::spanOf(process, record);
  if (!span) return;
  profile::Track track = span->track;
  uint32_t own_lanes = track.device ? kQueueLanes : kHostLanes;
  track.number = std::min(track.number, own_lanes);
  auto [lane, new_lane] = lanes_.try_emplace({process.index, track});
  if (new_lane)
    lane->second = {.process = process.title(),
                    .name = track.name() + (track.number == own_lanes ? " and later" : "")};
  auto [label, new_label] = label_of_.try_emplace({span->activity, span->subject}, labels_.size());
  if (new_label) labels_.push_back({profile::label(process, *span), span->activity});

  auto end = static_cast<int64_t>(span->start + span->duration);
  append(lane->second, {span->start, end, label->second, 1});
  coarsen(lane->second, most_bars_);
}

}  // namespace ferry::tools
