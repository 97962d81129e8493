#include "runtime/listeners/trace/debug_trace.h"

#include "runtime/events/stream.h"
#include "runtime/listeners/trace/wording.h"
#include "support/text.h"

namespace ferry::listeners {
namespace {

using events::Directive;

template <typename... Args>
void say(fmt::format_string<Args...> format, Args&&... args) {
  printLine("omptarget --> " + fmt::format(format, std::forward<Args>(args)...));
}

std::string_view outcome(events::MappingChange change) {
  switch (change) {
    case events::MappingChange::Created: return "absent, so mapped";
    case events::MappingChange::Found: return "present";
    case events::MappingChange::Counted: return "present, and counted";
    case events::MappingChange::Released: return "present, and released";
    case events::MappingChange::Removed: return "no longer counted, so unmapped";
    case events::MappingChange::Absent: break;
  }
  return "absent";
}

class DebugTrace : public events::Listener {
  bool wantsSteps(int /*device*/) override { return true; }

  void deviceStarted(int device, const hal::DeviceInfo& info) override {
    say("Device {} is {} ({}, {})", device, info.name, info.backend, info.arch.name());
  }

  void imageLoaded(int device, const abi::Image& image, hal::Module& /*module*/) override {
    say("Loaded an image for {} with {} kernels on device {}", image.arch.name(),
        image.kernels.size(), device);
  }

  void directiveBegins(const Directive& directive) override {
    say("Entering {} at {} on device {}{}", directiveText(directive.kind),
        placeText(directive.place), directive.device, directive.nowait ? ", nowait" : "");
    for (size_t index = 0; const events::Clause& clause : directive.clauses)
      say("Entry {:2}: Base={}, Begin={}, Size={}, Type={:#x}, Name={}", index++,
          addressText(clause.base), addressText(clause.begin), clause.bytes, clause.type,
          variableText(clause.variable));
  }

  void mappingChanged(const Directive& /*directive*/, const events::Mapping& mapping,
                      events::MappingChange change) override {
    say("Looking up mapping(HstPtrBegin={}, Size={}) of {}: {}", addressText(mapping.host),
        mapping.bytes, variableText(mapping.variable), outcome(change));
  }

  void allocated(const Directive& directive, const events::Allocation& allocation) override {
    say("Allocated {} bytes at {} on device {} for {}", allocation.bytes,
        addressText(allocation.device), directive.device, variableText(allocation.variable));
  }

  void freed(const Directive& directive, const events::Allocation& allocation) override {
    say("Freed {} bytes at {} on device {}", allocation.bytes, addressText(allocation.device),
        directive.device);
  }

  void copyBegins(const Directive& /*directive*/, const events::Copy& copy) override {
    say("Moving {} bytes of {} from {}: {} -> {}", copy.bytes, variableText(copy.variable),
        directionText(copy.direction), addressText(copy.from), addressText(copy.to));
  }

  void launchBegins(const Directive& directive, const events::Launch& launch) override {
    say("Launching target execution {} on device {} with {} teams of {} threads",
        launch.kernel->name, directive.device, launch.shape.teams, launch.shape.threads);
    for (size_t index = 1; index < launch.arguments.size(); index++)
      say("Argument {:2}: {:#018x}", index - 1, launch.arguments[index]);
  }
};

}  // namespace

void installDebugTrace() {
  if (integerSetting("LIBOMPTARGET_DEBUG").value_or(0) > 0) events::subscribe(*new DebugTrace);
}

}  // namespace ferry::listeners
