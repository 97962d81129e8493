// People search this output for its phrases and fields, which are those of other toolchains.
#include "runtime/listeners/trace/info_trace.h"

#include <mutex>

#include "abi/offload.h"
#include "runtime/events/stream.h"
#include "runtime/listeners/trace/wording.h"
#include "support/text.h"

namespace ferry::listeners {
namespace {

using events::Directive;
using events::DirectiveKind;
using events::MappingChange;

enum Flag : uint32_t {
  kArguments = 0x01,
  kMappingFound = 0x02,
  kTable = 0x04,
  kMappingChanged = 0x08,
  kLaunch = 0x10,
  kCopy = 0x20,
  kNoCounterpart = 0x40,
};

constinit std::atomic<uint32_t> info_flags = 0;
constinit RuntimeQueries queries{};

bool wanted(uint32_t flags) { return (info_flags.load(std::memory_order_relaxed) & flags) != 0; }

template <typename... Args>
void say(int device, fmt::format_string<Args...> format, Args&&... args) {
  printLine(fmt::format("omptarget device {} info: {}", device,
                        fmt::format(format, std::forward<Args>(args)...)));
}

std::string_view clauseName(const events::Clause& clause, DirectiveKind kind) {
  namespace map = abi::map;
  uint64_t type = clause.type;
  if (type & map::kAttach) return "attach";
  if (type & (map::kLiteral | map::kPrivate))
    return type & (map::kLiteral | map::kTo) ? "firstprivate" : "private";
  if (type & map::kTo) return type & map::kFrom ? "tofrom" : "to";
  if (type & map::kFrom) return "from";
  if (type & map::kDelete) return "delete";
  if (clause.bytes == 0) return "use_address";
  return kind == DirectiveKind::ExitData ? "release" : "alloc";
}

std::string_view arrival(DirectiveKind kind) {
  if (kind == DirectiveKind::Target) return "Entering OpenMP kernel";
  if (kind == DirectiveKind::EnterData) return "Entering OpenMP data region";
  return kind == DirectiveKind::ExitData ? "Exiting OpenMP data region" : "Updating OpenMP data";
}

std::string countText(uint64_t count) {
  return count == events::kInfiniteCount ? "INF" : std::to_string(count);
}

std::string fields(const events::Mapping& mapping, std::string_view count_change = "") {
  return fmt::format(
      "HstPtrBegin={}, TgtPtrBegin={}, Size={}, DynRefCount={}{}, HoldRefCount={}, Name={}",
      addressText(mapping.host), addressText(mapping.device), mapping.bytes,
      countText(mapping.count), count_change, countText(mapping.hold_count),
      variableText(mapping.variable));
}

void printTable(int device, std::string_view when) {
  std::vector<events::Mapping> table = queries.mappings(device);
  if (table.empty()) return say(device, "OpenMP Host-Device pointer mappings table empty{}", when);
  say(device, "OpenMP Host-Device pointer mappings{}:", when);
  constexpr const char* kRow = "{:<18} {:<18} {:<8} {:<11} {:<12} {}";
  say(device, kRow, "Host Ptr", "Target Ptr", "Size (B)", "DynRefCount", "HoldRefCount", "Name");
  for (const events::Mapping& mapping : table)
    say(device, kRow, addressText(mapping.host), addressText(mapping.device), mapping.bytes,
        countText(mapping.count), countText(mapping.hold_count), variableText(mapping.variable));
}

class InfoTrace : public events::Listener {
  bool wantsSteps(int /*device*/) override { return wanted(UINT32_MAX); }

  void directiveBegins(const Directive& directive) override {
    if (!wanted(kArguments) || directive.kind == DirectiveKind::Routine) return;
    say(directive.device, "{} at {} with {} arguments:", arrival(directive.kind),
        placeText(directive.place), directive.clauses.size());
    for (const events::Clause& clause : directive.clauses)
      say(directive.device, "{}({})[{}]{}", clauseName(clause, directive.kind),
          variableText(clause.variable), clause.bytes,
          clause.type & abi::map::kImplicit ? " (implicit)" : "");
  }

  void directiveDone(const Directive& directive) override {
    if (directive.kind == DirectiveKind::Target) printTableAfter(directive);
  }

  void directiveFailed(const Directive& directive) override { printTableAfter(directive); }

  void mappingChanged(const Directive& directive, const events::Mapping& mapping,
                      MappingChange change) override {
    auto report = [&](uint32_t flags, std::string_view phrase, std::string_view count_change = "") {
      if (wanted(flags)) say(directive.device, "{} {}", phrase, fields(mapping, count_change));
    };
    constexpr std::string_view kExists = "Mapping exists with";
    switch (change) {
      case MappingChange::Created: return report(kMappingChanged, "Creating new map entry with");
      case MappingChange::Found: return report(kMappingFound, kExists, " (update suppressed)");
      case MappingChange::Counted: return report(kMappingFound, kExists, " (incremented)");
      case MappingChange::Released: return report(kMappingFound, kExists, " (decremented)");
      case MappingChange::Removed: return report(kMappingChanged, "Removing map entry with");
      case MappingChange::Absent: break;
    }
    if (wanted(kNoCounterpart))
      say(directive.device, "variable {} does not have a valid device counterpart: HstPtrBegin={}",
          variableText(mapping.variable), addressText(mapping.host));
  }

  void copyBegins(const Directive& directive, const events::Copy& copy) override {
    if (!wanted(kCopy)) return;
    bool from_host = copy.direction == hal::Direction::HostToDevice;
    bool to_host = copy.direction == hal::Direction::DeviceToHost;
    say(directive.device, "Copying data from {}, {}={}, {}={}, Size={}, Name={}",
        directionText(copy.direction), from_host ? "HstPtr" : "TgtPtr", addressText(copy.from),
        to_host ? "HstPtr" : "TgtPtr", addressText(copy.to), copy.bytes,
        variableText(copy.variable));
  }

  void launchBegins(const Directive& directive, const events::Launch& launch) override {
    if (wanted(kLaunch))
      say(directive.device, "Launching kernel {} with {} blocks and {} threads in {} mode",
          launch.kernel->name, launch.shape.teams, launch.shape.threads,
          abi::modeName(launch.kernel->mode));
  }

  static void printTableAfter(const Directive& directive) {
    if (wanted(kTable))
      printTable(directive.device, " after block at " + placeText(directive.place));
  }
};

}  // namespace

void installInfoTrace(const RuntimeQueries& runtime) {
  queries = runtime;
  if (std::optional<int64_t> flags = integerSetting("LIBOMPTARGET_INFO")) setInfoFlags(*flags);
}

void setInfoFlags(uint32_t flags) {
  info_flags = flags;
  static constinit std::once_flag subscribed;
  if (flags != 0) std::call_once(subscribed, [] { events::subscribe(*new InfoTrace); });
}

void dumpMappingTables() {
  for (int device = 0; device < queries.deviceCount(); device++) printTable(device, "");
}

}  // namespace ferry::listeners
