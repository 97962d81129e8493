#include "runtime/checker/listener.h"

#include <set>
#include <utility>

#include "abi/kernel_name.h"
#include "abi/offload.h"
#include "runtime/checker/launch.h"
#include "runtime/checker/memory/coherence.h"
#include "runtime/checker/races/tasks.h"
#include "runtime/checker/report/explain.h"
#include "runtime/mapping/fortran_array.h"

namespace ferry::checker {
namespace {

using events::Directive;
using events::DirectiveKind;

struct Progress {
  ForkSafe<> mutex;
  std::set<int> devices_with_new_images;
};

// Of the directive that this thread is in.
constinit thread_local Footprint* footprint = nullptr;

// A variable's data, rather than a pointer or descriptor of the same name.
const events::Clause* clauseFor(const Directive& directive, Range on_host) {
  const events::Clause* best = nullptr;
  for (const events::Clause& clause : directive.clauses) {
    if ((clause.type & (abi::map::kAttach | abi::map::kLiteral)) ||
        !on_host.contains(addressOf(clause.begin)))
      continue;
    if (!best || (!(best->type & (abi::map::kTo | abi::map::kFrom)) && clause.bytes > 0))
      best = &clause;
  }
  return best;
}

// Where the front end does not pass the array's start, elements count from the section's.
Address elementZero(const events::Clause& clause) {
  bool base_is_array = !(clause.type & (abi::map::kPointerAndObject | abi::map::kMemberOf));
  return addressOf(base_is_array && clause.base <= clause.begin ? clause.base : clause.begin);
}

Origin originOf(const Directive& directive, events::Variable variable, Range on_host) {
  const events::Clause* clause = clauseFor(directive, on_host);
  if (variable.name().empty() && clause) variable = clause->variable;
  return {.device = directive.device,
          .where = locationOf(directive.place),
          .name = std::string(variable.name()),
          .expression = std::string(variable.expression()),
          .type = clause ? clause->type : abi::map::kTo | abi::map::kFrom,
          .directive = directive.kind,
          .element_zero = clause ? elementZero(*clause) : on_host.begin,
          .bytes = on_host.bytes};
}

bool isDescriptor(const Directive& directive, Range on_host) {
  auto isItsData = [&](const events::Clause& clause) {
    return (clause.type & abi::map::kPointerAndObject) && addressOf(clause.base) == on_host.begin;
  };
  if (std::ranges::none_of(directive.clauses, isItsData)) return false;
  const auto* array = mapping::FortranArray::at(on_host.begin, on_host.bytes);
  return array && array->bytes() >= on_host.bytes;
}

void checkAgainstHostObject(const Directive& directive, events::Variable variable, Range on_host) {
  std::optional<HostObject> object = hostObjectAt(on_host.begin);
  if (object && on_host.end() > object->range.end())
    submit(explainOverlongMap(originOf(directive, variable, on_host), on_host, *object));
}

void copyData(const Directive& directive, const events::Copy& copy) {
  bool to_host = copy.direction == hal::Direction::DeviceToHost;
  Range to{addressOf(copy.to), copy.bytes}, from{addressOf(copy.from), copy.bytes};
  Range on_host = to_host ? to : from, on_device = to_host ? from : to;
  Mapping* mapping = deviceData().by_device.find(on_device.begin);
  if (!mapping || mapping->onHost(on_device).begin != on_host.begin)
    return copyAnywhere(to, from.begin, to_host);

  on_host = on_host.within(mapping->host);
  const events::Clause* clause = clauseFor(directive, on_host);
  bool deliberate = directive.kind == DirectiveKind::Update ||
                    directive.kind == DirectiveKind::Routine ||
                    (clause && (clause->type & abi::map::kAlways));
  (to_host ? copyToHost : copyToDevice)(*mapping, on_host, deliberate);
  if (footprint && !isTaskPrivate(on_host.begin))
    footprint->add({directive.device, to_host ? Use::Fetched : Use::Sent}, on_host,
                   directiveSite());
}

class Checker : public events::Listener {
  bool wantsSteps(int /*device*/) override { return true; }

  void deviceStarted(int device, const hal::DeviceInfo& info) override {
    DeviceData& data = deviceData();
    if (info.backend != "cpu" && info.backend != "sim")
      fail("-fsanitize=offload checks programs on cpu and sim, not on {}; set FERRY_DEVICES=cpu",
           info.name);
    if (static_cast<size_t>(device) >= data.by_host.size())
      fail("-fsanitize=offload checks at most {} devices", data.by_host.size());
    data.device_count = std::max(data.device_count.load(), device + 1);
  }

  void imageLoaded(int device, const abi::Image& /*image*/, hal::Module& /*module*/) override {
    auto& progress = lasting<Progress>();
    std::scoped_lock lock(progress.mutex);
    progress.devices_with_new_images.insert(device);
  }

  void imageUnloaded(int device, const abi::Image& /*image*/) override {
    for (const auto& [range, mapping] : deviceData().by_host[device].overlapping({0, UINTPTR_MAX}))
      if (mapping->origin->declared) forgetDeclared(*mapping);
    auto& progress = lasting<Progress>();
    std::scoped_lock lock(progress.mutex);
    progress.devices_with_new_images.insert(device);
  }

  void directiveBegins(const Directive& directive) override {
    findDeclaredVariables();
    footprint = beginDirective(directive);
  }

  void directiveDone(const Directive& /*directive*/) override {
    settle();
    footprint = nullptr;
    endDirective();
  }

  void allocated(const Directive& directive, const events::Allocation& allocation) override {
    if (allocation.kind != hal::MemoryKind::Device) return;
    Range on_host{addressOf(allocation.host), allocation.bytes};
    auto block = std::make_shared<Block>();
    block->range = {addressOf(allocation.device), allocation.bytes};
    block->guard = abi::check::guardBytes(allocation.bytes);
    block->host = on_host.begin;
    block->origin = std::make_shared<Origin>(originOf(directive, allocation.variable, on_host));
    addBlock(block, shadow::kUninitialized);
  }

  void freed(const Directive& directive, const events::Allocation& allocation) override {
    if (allocation.kind == hal::MemoryKind::Device)
      freeBlock(addressOf(allocation.device), locationOf(directive.place));
  }

  void mappingChanged(const Directive& directive, const events::Mapping& mapping,
                      events::MappingChange change) override {
    Range on_host{addressOf(mapping.host), mapping.bytes};
    if (footprint && change != events::MappingChange::Absent)
      nameInFootprint(on_host, originOf(directive, mapping.variable, on_host));
    bool created = change == events::MappingChange::Created;
    if (created && directive.kind != DirectiveKind::Routine)
      checkAgainstHostObject(directive, mapping.variable, on_host);
    if (mapping.host == mapping.device) {
      if (created) deviceData().in_place.assign(on_host, std::make_shared<Origin>());
      if (change == events::MappingChange::Removed) deviceData().in_place.erase(on_host);
      return;
    }
    if (change == events::MappingChange::Removed) {
      settle();
      removeMapping(directive.device, on_host.begin);
    }
    if (!created) return;
    auto origin = std::make_shared<Origin>(originOf(directive, mapping.variable, on_host));
    auto added = std::make_shared<Mapping>(on_host, addressOf(mapping.device), origin);
    added->is_descriptor = isDescriptor(directive, on_host);
    addMapping(added);
  }

  void copyDone(const Directive& directive, const events::Copy& copy) override {
    if (copy.purpose == events::CopyPurpose::Data) {
      for (size_t index = 0; index < copy.rows; index++) copyData(directive, copy.row(index));
      return;
    }
    bool is_private = copy.purpose == events::CopyPurpose::Firstprivate;
    shadow::fill({addressOf(copy.to), copy.bytes},
                 is_private ? shadow::kDeviceOwned : shadow::kDeviceShared);
  }

  void filled(const Directive& /*directive*/, const events::Fill& fill) override {
    Range range{addressOf(fill.device), fill.bytes};
    if (deviceData().blocks.find(range.begin)) writeOnDevice(range, nullptr);
  }

  void launchBegins(const Directive& directive, const events::Launch& launch) override {
    beginLaunch({.directive = &directive,
                 .device = directive.device,
                 .follows_host_pointers = followsHostPointers(directive.device),
                 .one_team = launch.request.teams == 1,
                 .one_thread = launch.request.threads == 1,
                 .launcher_frame = addressOf(__builtin_frame_address(0)),
                 .footprint = footprint});
  }

  void launchDone(const Directive& directive, const events::Launch& /*launch*/) override {
    endLaunch(directive, [] { settle(true); });
  }

  // The image's memory is about to go, or the program to end.
  static void forgetDeclared(const Mapping& mapping) {
    Range on_device = mapping.onDevice(mapping.host);
    removeMapping(mapping.origin->device, mapping.host.begin);
    forgetHostMemory(mapping.host);
    deviceData().blocks.erase(on_device);
    shadow::fill(on_device, shadow::kUntracked);
  }
};

void addDeclared(int device, const events::Mapping& variable) {
  Range on_host{addressOf(variable.host), variable.bytes};
  std::string name = abi::sourceName(variable.variable.name());
  auto block = std::make_shared<Block>();
  block->range = {addressOf(variable.device), variable.bytes};
  block->host = on_host.begin;
  block->origin = std::make_shared<Origin>(Origin{.device = device,
                                                  .name = name,
                                                  .expression = name,
                                                  .declared = true,
                                                  .element_zero = on_host.begin,
                                                  .bytes = on_host.bytes});
  addBlock(block, shadow::kDeviceShared);
  addMapping(std::make_shared<Mapping>(on_host, block->range.begin, block->origin));
  shadow::fill(on_host, shadow::kHostShared);
}

}  // namespace

events::Listener& listener() { return lasting<Checker>(); }

void findDeclaredVariables() {
  auto& progress = lasting<Progress>();
  std::scoped_lock lock(progress.mutex);
  for (int device : std::exchange(progress.devices_with_new_images, {}))
    for (const events::Mapping& mapping : runtime().mappings(device))
      if (mapping.count == events::kInfiniteCount && mapping.host != mapping.device &&
          !deviceData().by_device.find(addressOf(mapping.device)))
        addDeclared(device, mapping);
}

void reportLeaks() {
  for (const auto& [range, block] : deviceData().blocks.overlapping({0, UINTPTR_MAX}))
    if (!block->freed && !block->origin->declared) submit(explainLeak(*block));
}

}  // namespace ferry::checker
