// Races inside a kernel. Every four bytes have a cell that holds who last wrote and who has read
// them, in the terms of threads.h.
#pragma once

#include "sanitizer/races/threads.h"

namespace ferry::sanitizer {

enum class Sharing {
  AllTeams,
  OneTeam,
  // A scalar that OpenMP shares, though Clang hands each thread a copy. The address stands for it.
  CopiedScalar,
};

void startCells();
// Each kernel starts with no history.
void nextKernel();
void forgetAccesses(Range range);

void checkForRace(const Thread& thread, const Access& access, Sharing sharing);

}  // namespace ferry::sanitizer
