#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::tools {

struct Finding {
  std::string_view kind;
  std::string file;
  uint32_t line = 0;
  std::string variable;  // empty for a finding about a kernel
  std::string problem;
  std::string advice;
  uint64_t count = 0;
  uint64_t bytes = 0;
  uint64_t wasted_time = 0;
  bool estimated = false;  // rather than measured

  void add(uint64_t more_bytes, uint64_t more_time) {
    count++;
    bytes += more_bytes;
    wasted_time += more_time;
  }
};

// One finding for each kind, line and variable, however many processes meet it.
class Findings {
 public:
  // The reference stays valid.
  Finding& at(std::string_view kind, const std::string& file, uint32_t line,
              const std::string& variable);

  // The measured ones, then the estimated; of each, the most wasteful first.
  std::vector<Finding> ranked() const;

 private:
  std::map<std::tuple<std::string_view, std::string, uint32_t, std::string>, Finding> findings_;
};

// "#pragma omp TEXT" or "!$omp TEXT", to suit the file.
std::string directiveFor(std::string_view file, std::string_view text);

}  // namespace ferry::tools
