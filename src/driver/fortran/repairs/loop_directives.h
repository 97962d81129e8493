// Loop directives that Flang refuses or runs badly, respelt as others that mean the same.
#pragma once

#include "driver/fortran/source_scan.h"

namespace ferry::driver {

// Flang cannot parse `parallel loop`, and refuses `order` on `loop` and `distribute`, whose
// schedules are the same with or without it. It also spreads a `teams loop` over all threads, which
// leaves none for a parallel region inside.
void respellLoops(std::vector<Directive>& directives);

// Flang moves the reduction of a `loop` to the `teams` around it, and leaves the descriptor that it
// made for an array behind. This leaves it nothing to move, and returns whether there was anything.
bool respellTeamsLoops(std::vector<Directive>& directives);

// Whether a failed compile's messages show that fault. The text does not show what is an array.
bool leftDescriptorBehind(std::string_view messages);

}  // namespace ferry::driver
