#pragma once

namespace ferry::runtime {

// Subscribes the listeners that the environment asks for. Called once, before any event is sent.
void installListeners();

// Before any device starts, with the runtime locked. It cannot be done with the others: libomp has
// the devices counted just before it initialises the tool, which has no callbacks until then.
void connectOmptTool();

}  // namespace ferry::runtime
