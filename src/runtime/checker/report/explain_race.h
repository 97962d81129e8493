// The words for a race inside a kernel, with a remedy that fits the two accesses.
#pragma once

#include "runtime/checker/report/report.h"

namespace ferry::checker {

struct Race {
  enum class Between { Teams, Threads, Iterations, Tasks, TaskAndCreator };

  Access access;
  const Site& other;
  bool other_wrote;
  Between between;
  bool across_teams;
  bool locked;
  bool other_locked;
  bool in_one_loop;       // so that no barrier can part them
  bool on_copied_scalar;  // whose address is only a stand-in
};

Report explainRace(const Race& race);

}  // namespace ferry::checker
