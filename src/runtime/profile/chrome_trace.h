#pragma once

#include <map>
#include <set>

#include "runtime/profile/spans.h"
#include "support/files.h"

namespace ferry::profile {

// Streams every span into a file of Chrome's trace format, which appears on finish().
class ChromeTrace : public Consumer {
 public:
  explicit ChromeTrace(const std::filesystem::path& path);

  void processBegins(const Process& process) override;
  void consume(const Process& process, const Record& record) override;
  void finish();

 private:
  void name(std::string_view what, uint32_t process, uint64_t lane, const std::string& text);
  void event(std::string_view json);

  OutputFile file_;
  bool empty_ = true;
  std::set<uint64_t> lanes_;
  std::map<std::pair<Activity, uint64_t>, std::string> quoted_labels_;
};

}  // namespace ferry::profile
