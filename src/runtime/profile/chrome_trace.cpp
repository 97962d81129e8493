#include "runtime/profile/chrome_trace.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace ferry::profile {
namespace {

constexpr std::array kCategories = {"host", "copy", "kernel"};

std::string quote(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

// Host threads first, then each device's queues together.
uint64_t laneOf(const Track& track) {
  constexpr uint64_t kLanesOfADevice = 1000000;
  return (track.device ? (*track.device + uint64_t{1}) * kLanesOfADevice : 1) + track.number;
}

}  // namespace

ChromeTrace::ChromeTrace(const std::filesystem::path& path) : file_(path) {
  file_.write(R"({"displayTimeUnit":"ns","traceEvents":[)");
}

void ChromeTrace::processBegins(const Process& process) {
  lanes_.clear();
  quoted_labels_.clear();
  name("process_name", process.index + 1, 0, process.title());
}

void ChromeTrace::consume(const Process& process, const Record& record) {
  std::optional<Span> span = spanOf(process, record);
  if (!span) return;
  uint64_t lane = laneOf(span->track);
  if (lanes_.insert(lane).second) name("thread_name", process.index + 1, lane, span->track.name());
  std::string& text = quoted_labels_[{span->activity, span->subject}];
  if (text.empty()) text = quote(label(process, *span));
  std::string details;
  if (span->activity == Activity::Copy)
    details = fmt::format(R"(,"args":{{"bytes":{}}})", span->bytes);
  event(fmt::format(R"({{"ph":"X","name":{},"cat":"{}","pid":{},"tid":{},"ts":{},"dur":{}{}}})",
                    text, kCategories[static_cast<size_t>(span->activity)], process.index + 1, lane,
                    span->start / 1e3, span->duration / 1e3, details));
}

void ChromeTrace::finish() {
  file_.write("\n]}\n");
  file_.commit();
}

void ChromeTrace::name(std::string_view what, uint32_t process, uint64_t lane,
                       const std::string& text) {
  event(fmt::format(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}})", what,
                    process, lane, quote(text)));
}

void ChromeTrace::event(std::string_view json) {
  file_.write(std::exchange(empty_, false) ? "\n" : ",\n");
  file_.write(json);
}

}  // namespace ferry::profile
