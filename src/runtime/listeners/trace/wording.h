// What the traces have in common.
#pragma once

#include <fmt/core.h>

#include <string>

#include "runtime/events/events.h"

namespace ferry::listeners {

// Writes a whole line to stderr at once.
void printLine(std::string line);

// "FILE:LINE:COL".
std::string placeText(events::Place place);

// The list item as the source has it, or "unknown".
std::string_view variableText(events::Variable variable);

// "kernel", "data region", "data exit" and so on.
std::string_view directiveText(events::DirectiveKind kind);

// "host to device".
std::string_view directionText(hal::Direction direction);

inline std::string addressText(const void* address) {
  return fmt::format("{:#018x}", reinterpret_cast<uintptr_t>(address));
}

}  // namespace ferry::listeners
