#include "runtime/checker/report/explain.h"

#include <filesystem>

#include "abi/offload.h"
#include "runtime/checker/races/kernel_variables.h"
#include "support/text.h"

namespace ferry::checker {
namespace {

using events::DirectiveKind;

bool isFortran(const Site& site) {
  return normalised(std::filesystem::path(site.file).extension().string()).starts_with(".f");
}

std::string_view verb(const Site& site) { return site.writes() ? "writes" : "reads"; }

bool copiesIn(const Origin& origin) { return (origin.type & abi::map::kTo) != 0; }
bool copiesOut(const Origin& origin) { return (origin.type & abi::map::kFrom) != 0; }

std::string clauseText(const Origin& origin, bool to, bool from) {
  if (origin.type & abi::map::kPrivate) return fmt::format("`firstprivate({})`", origin.expression);
  return fmt::format("`map({}: {})`", to ? (from ? "tofrom" : "to") : (from ? "from" : "alloc"),
                     origin.expression);
}

std::string clauseText(const Origin& origin) {
  return clauseText(origin, copiesIn(origin), copiesOut(origin));
}

std::string changeTo(const Origin& origin, bool to, bool from) {
  return fmt::format("change {} to {}", clauseText(origin), clauseText(origin, to, from));
}

std::string addUpdate(const Origin& origin, std::string_view way, std::string_view when) {
  return fmt::format("add `target update {}({})` {}", way, origin.expression, when);
}

Note mappedHere(const Origin& origin) {
  if (origin.declared) return {{}, fmt::format("{} is a `declare target` variable", origin.name)};
  if (origin.directive == DirectiveKind::Routine)
    return {{}, "the memory is from omp_target_alloc or omp_target_associate_ptr"};
  return {origin.where, fmt::format("mapped here, {}by {}",
                                    origin.type & abi::map::kImplicit ? "implicitly, as if " : "",
                                    clauseText(origin))};
}

Note writtenHere(const Writer& writer) {
  std::string side = writer.on_host ? "the host" : fmt::format("device {}", writer.origin->device);
  if (!writer.site) return {{}, fmt::format("it was last written on {} by a copy", side)};
  return {locationOf(*writer.site), fmt::format("last written here, on {}", side)};
}

// Where a device address is in its variable, as a host address.
Range inVariable(const Block& block, Range on_device) {
  return {on_device.begin - block.range.begin + block.host, on_device.bytes};
}

Report describe(std::string_view kind, const Access& access, const Naming& naming) {
  Report report = reportAt(kind, *access.site);
  report.variable = naming.variable;
  if (naming.origin) report.notes.push_back(*naming.origin);
  return report;
}

// The device's value never reached the host.
std::string bringBack(const Origin& origin, bool still_mapped) {
  if (still_mapped) return addUpdate(origin, "from", "before the read");
  if (origin.directive == DirectiveKind::EnterData && !copiesOut(origin))
    return fmt::format("{} on `target data`, or use `map(from: {})` on `target exit data`",
                       changeTo(origin, copiesIn(origin), true), origin.expression);
  if (copiesOut(origin))
    return addUpdate(origin, "from", "before the mapping is released or deleted");
  return changeTo(origin, copiesIn(origin), true);
}

std::string partText(std::string_view name, int64_t offset, size_t bytes, const Site& site) {
  auto size = static_cast<int64_t>(bytes);
  std::string span = fmt::format("bytes {} to {}", offset, offset + size - 1);
  if (std::string_view member = site.variable; member.starts_with(std::string(name) + '.'))
    return fmt::format("{} ({} of {})", member, span, name);
  if ((site.flags & Site::kBulk) || offset % size != 0) return fmt::format("{} of {}", span, name);
  if (isFortran(site)) return fmt::format("element {} of {} ({})", offset / size + 1, name, span);
  return fmt::format("{}[{}] ({})", name, offset / size, span);
}

}  // namespace

Report reportAt(std::string_view kind, const Site& site) {
  return {.kind = kind,
          .where = locationOf(site),
          .function = site.function,
          .variable = site.variable};
}

Naming nameInOrigin(const Origin& origin, Range on_host, const Site& site) {
  std::string name = !origin.name.empty() ? origin.name : *site.variable ? site.variable : "memory";
  bool whole_scalar = on_host.begin == origin.element_zero && on_host.bytes == origin.bytes &&
                      origin.expression == origin.name;
  auto offset = static_cast<int64_t>(on_host.begin - origin.element_zero);
  return {name, whole_scalar ? name : partText(name, offset, on_host.bytes, site),
          mappedHere(origin), origin.expression, whole_scalar};
}

Naming nameAccess(const Access& access) {
  const Site& site = *access.site;
  if (const Block* block = deviceData().blocks.find(access.range.begin))
    return nameInOrigin(*block->origin, inVariable(*block, access.range), site);
  for (int device = 0; device < deviceData().device_count; device++)
    if (const Mapping* mapping = deviceData().by_host[device].find(access.range.begin))
      return nameInOrigin(*mapping->origin, access.range, site);

  if (std::optional<KernelVariable> local = kernelVariableAt(access.range.begin)) {
    bool is_whole = local->range.bytes == access.range.bytes;
    auto offset = static_cast<int64_t>(access.range.begin - local->range.begin);
    std::string name = local->name;
    if (name.empty()) name = site.variable;
    return {name, is_whole ? name : partText(name, offset, access.range.bytes, site), std::nullopt,
            name, is_whole};
  }

  std::string name = site.variable;
  std::optional<HostObject> object = hostObjectAt(access.range.begin);
  if (name.empty() && object) name = object->site->variable;
  std::string shown = name.empty() ? "memory" : name;
  if (!object) return {name, shown, std::nullopt};
  auto offset = static_cast<int64_t>(access.range.begin - object->range.begin);
  Note made{locationOf(*object->site),
            fmt::format("its {} bytes are the host's, from here", object->range.bytes)};
  return {name, partText(shown, offset, access.range.bytes, site),
          object->site->line != 0 ? std::optional(made) : std::nullopt};
}

Report explainHostRead(const Access& access, Range invalid, uint8_t state, const Mapping& culprit) {
  Range shown = access.site->flags & Site::kBulk ? invalid : access.range;
  if (!shadow::isStale(state)) {
    const Origin& origin = *culprit.origin;
    Naming naming = nameInOrigin(origin, shown, *access.site);
    Report report = describe(kUninitializedRead, access, naming);
    report.message =
        fmt::format("the host reads {}, which came from device {}, where nothing wrote it",
                    naming.part, origin.device);
    report.fix =
        origin.directive == DirectiveKind::Routine
            ? "write it on the device before it is copied"
            : changeTo(origin, true, copiesOut(origin)) + ", or write all of it on the device";
    return report;
  }
  Writer writer = culprit.writer(state);
  const Origin& origin = *writer.origin;
  Naming naming = nameInOrigin(origin, shown, *access.site);
  Report report = describe(kStaleRead, access, naming);
  report.notes.push_back(writtenHere(writer));
  bool still_there = culprit.live && writer.origin == culprit.origin;
  if (writer.on_host) {
    report.message =
        fmt::format("the host reads {}, after an older value from device {} replaced it",
                    naming.part, origin.device);
    report.fix = addUpdate(origin, "to", "after the host's write");
  } else {
    report.message =
        fmt::format("the host reads {}, whose newer value {} on device {}", naming.part,
                    still_there ? "is" : "was thrown away", origin.device);
    report.fix = bringBack(origin, still_there);
  }
  return report;
}

Report explainDeviceRead(const Access& access, Range invalid, uint8_t state, const Block& block) {
  Range shown = access.site->flags & Site::kBulk ? invalid : access.range;
  const Mapping* mapping = deviceData().by_device.find(invalid.begin);
  const Origin& origin = mapping ? *mapping->origin : *block.origin;
  Naming naming = nameInOrigin(origin, mapping ? mapping->onHost(shown) : inVariable(block, shown),
                               *access.site);
  if (!shadow::isStale(state) || !mapping) {
    Report report = describe(kUninitializedRead, access, naming);
    report.message = fmt::format("the kernel reads {}, which nothing wrote or copied to device {}",
                                 naming.part, origin.device);
    if (origin.directive == DirectiveKind::Routine || copiesIn(origin))
      report.fix = "give it a value before this kernel";
    else if (origin.directive == DirectiveKind::Target)
      report.fix = changeTo(origin, true, copiesOut(origin));
    else
      report.fix = fmt::format("{}, or {}", changeTo(origin, true, copiesOut(origin)),
                               addUpdate(origin, "to", "before the kernel"));
    return report;
  }
  Writer writer = mapping->writer(state);
  Report report = describe(kStaleRead, access, naming);
  report.notes.push_back(writtenHere(writer));
  if (writer.on_host) {
    report.message =
        fmt::format("the kernel reads {}, whose newer value is on the host", naming.part);
    report.fix = addUpdate(origin, "to", "before the kernel") +
                 fmt::format(", or use `map(always, to: {})` on it", origin.expression);
  } else {
    report.message = fmt::format("the kernel reads {}, whose newer value was left on device {}",
                                 naming.part, writer.origin->device);
    report.notes.push_back(mappedHere(*writer.origin));
    report.fix = bringBack(*writer.origin, writer.origin->device != origin.device);
  }
  return report;
}

Report explainStrayAccess(const Access& access, const Block& block) {
  const Origin& origin = *block.origin;
  Naming naming = nameInOrigin(origin, inVariable(block, access.range), *access.site);
  if (block.freed) {
    Report report = describe(kUnmappedAccess, access, naming);
    report.message = fmt::format("the kernel {} {}, in device memory that was freed",
                                 verb(*access.site), naming.part);
    if (block.freed_at.known()) report.notes.push_back({block.freed_at, "freed here"});
    report.fix = "keep it on the device until the last kernel that uses this pointer";
    return report;
  }
  Report report = describe(kOutOfBounds, access, naming);
  auto first = static_cast<int64_t>(block.host - origin.element_zero);
  report.message =
      fmt::format("the kernel {} {}, but the device has only bytes {} to {}", verb(*access.site),
                  naming.part, first, first + static_cast<int64_t>(block.range.bytes) - 1);
  report.fix =
      origin.directive == DirectiveKind::Routine
          ? "correct the index, or make the array larger"
          : fmt::format("widen the section in {}, or correct the index", clauseText(origin));
  return report;
}

Report explainHostOnDevice(const Access& access, const Block& block) {
  Naming naming = nameAccess(access);
  Report report = describe(kUnmappedAccess, access, naming);
  report.message = fmt::format("the host {} {} through a pointer into device {}",
                               verb(*access.site), naming.part, block.origin->device);
  report.fix = "use the pointer only in target regions, or copy with omp_target_memcpy";
  return report;
}

Report explainOtherDevice(const Access& access, const Block& block, int device) {
  Naming naming = nameAccess(access);
  Report report = describe(kUnmappedAccess, access, naming);
  report.message = fmt::format("a kernel on device {} {} {}, which is on device {}", device,
                               verb(*access.site), naming.part, block.origin->device);
  report.fix = "give the kernel the same `device` clause, or copy with omp_target_memcpy";
  return report;
}

Report explainHostPointer(const Access& access, bool into_host_memory) {
  Naming naming = nameAccess(access);
  Report report = describe(kUnmappedAccess, access, naming);
  report.message =
      fmt::format("the kernel {} {} through {}", verb(*access.site), naming.part,
                  into_host_memory ? "a host pointer"
                                   : fmt::format("the invalid pointer {:#x}", access.range.begin));
  report.fix = !into_host_memory ? "check the index, and that the pointer was given a value"
               : naming.variable.empty() || isFortran(*access.site)
                   ? "map what the pointer points to, as well as what holds it"
                   : fmt::format("map what it points to, as in `map({}[0:n])`", naming.variable);
  return report;
}

Report explainOverlongMap(const Origin& origin, Range mapped, const HostObject& object) {
  Report report{.kind = kOutOfBounds, .where = origin.where, .variable = origin.name};
  report.message =
      fmt::format("{} reaches {} bytes past the end of its host object, which has {}",
                  clauseText(origin), mapped.end() - object.range.end(), object.range.bytes);
  if (object.site->line != 0)
    report.notes.push_back({locationOf(*object.site), "the object is from here"});
  report.fix = "shorten the section: in C and C++ its second number is a count of elements";
  return report;
}

Report explainLeak(const Block& block) {
  const Origin& origin = *block.origin;
  bool routine = origin.directive == DirectiveKind::Routine;
  return {.kind = kLeak,
          .where = origin.where,
          .variable = routine ? std::to_string(block.range.bytes) : origin.name,
          .message = fmt::format("{} bytes {} are still on device {} at exit", block.range.bytes,
                                 routine ? "from omp_target_alloc" : "of " + origin.expression,
                                 origin.device),
          .fix = routine
                     ? "call omp_target_free"
                     : fmt::format("add `target exit data map(delete: {})`", origin.expression)};
}

}  // namespace ferry::checker
