#include "runtime/listeners/trace/wording.h"

#include <cstdio>

namespace ferry::listeners {

void printLine(std::string line) {
  line += '\n';
  std::fwrite(line.data(), 1, line.size(), stderr);
}

std::string placeText(events::Place place) {
  std::string_view file = place.file();
  return fmt::format("{}:{}:{}", file.empty() ? "unknown" : file, place.line(), place.column());
}

std::string_view variableText(events::Variable variable) {
  std::string_view text = variable.expression();
  return text.empty() ? "unknown" : text;
}

std::string_view directiveText(events::DirectiveKind kind) {
  switch (kind) {
    case events::DirectiveKind::Target: return "kernel";
    case events::DirectiveKind::EnterData: return "data region";
    case events::DirectiveKind::ExitData: return "data exit";
    case events::DirectiveKind::Update: return "data update";
    case events::DirectiveKind::Routine: break;
  }
  return "routine";
}

std::string_view directionText(hal::Direction direction) {
  switch (direction) {
    case hal::Direction::HostToDevice: return "host to device";
    case hal::Direction::DeviceToHost: return "device to host";
    case hal::Direction::DeviceToDevice: break;
  }
  return "device to device";
}

}  // namespace ferry::listeners
