#pragma once

#include "runtime/events/events.h"

namespace ferry::checker {

// Follows the runtime's allocations, maps, copies and launches.
events::Listener& listener();

// Picks up the `declare target` variables of images that have been loaded since the last call.
void findDeclaredVariables();

void reportLeaks();

}  // namespace ferry::checker
