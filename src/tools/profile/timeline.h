// The spans that the page draws. Their number is bounded: in a long run, neighbours that are too
// short to see are merged, and carry their count.
#pragma once

#include <map>

#include "runtime/profile/spans.h"

namespace ferry::tools {

class Timeline : public profile::Consumer {
 public:
  struct Bar {
    int64_t start;
    int64_t end;
    uint32_t label;  // of its first span
    uint64_t count;
  };

  struct Lane {
    std::string process;
    std::string name;
    int64_t resolution = 0;  // no merged bar is longer
    std::vector<Bar> bars;
  };

  struct Label {
    std::string text;
    profile::Activity activity;
  };

  explicit Timeline(size_t processes);

  void processBegins(const profile::Process& process) override;
  void consume(const profile::Process& process, const profile::Record& record) override;

  const auto& lanes() const { return lanes_; }
  const std::vector<Label>& labels() const { return labels_; }

 private:
  size_t most_bars_;
  std::map<std::pair<uint32_t, profile::Track>, Lane> lanes_;
  std::vector<Label> labels_;
  std::map<std::pair<profile::Activity, uint64_t>, uint32_t> label_of_;
};

}  // namespace ferry::tools
