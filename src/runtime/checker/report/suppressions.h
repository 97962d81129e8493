#pragma once

#include "runtime/checker/report/report.h"

namespace ferry::checker {

// Lines of KIND:PATTERN. A pattern is a shell's, and stands for a file, FILE:LINE, a function or a
// variable.
class Suppressions {
 public:
  void load(const std::string& file);
  bool match(const Report& report) const;

 private:
  struct Rule {
    std::string kind;
    std::string pattern;
  };

  std::vector<Rule> rules_;
};

}  // namespace ferry::checker
