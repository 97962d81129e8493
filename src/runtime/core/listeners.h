#pragma once

namespace ferry::runtime {

// Subscribes the listeners that the environment asks for. Called once, before any event is sent.
void installListeners();

}  // namespace ferry::runtime
