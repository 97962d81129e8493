// Flang moves the reduction of a `loop` to the `teams` around it, and leaves the descriptor that it
// made for an array behind. The IR then fails to verify, before Ferry gets to see it.
#pragma once

#include "driver/fortran/source_scan.h"

namespace ferry::driver {

// Respells the directives that could have this fault, so that there is nothing to move. Returns
// whether there were any.
bool respellTeamsLoops(std::vector<Directive>& directives);

// Whether what a failed compile printed is that fault. The text alone does not show what is an
// array.
bool leftDescriptorBehind(std::string_view messages);

}  // namespace ferry::driver
