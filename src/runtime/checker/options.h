// FERRY_SANITIZE.
#pragma once

#include <string>

namespace ferry::checker {

struct Options {
  bool halt_on_error = true;
  bool detect_races = true;
  bool detect_leaks = false;
  int exitcode = 1;
  std::string suppressions;
  std::string sarif;
};

// The first call reads the variable, and fails on a mistake in it.
const Options& options();

}  // namespace ferry::checker
