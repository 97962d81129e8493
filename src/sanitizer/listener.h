#pragma once

#include "events/events.h"

namespace ferry::sanitizer {

// Follows the runtime's allocations, maps, copies and launches.
events::Listener& listener();

// Picks up the `declare target` variables of images that have been loaded since the last call.
void findDeclaredVariables();

void reportLeaks();

}  // namespace ferry::sanitizer
