#include "runtime/profile/spans.h"

#include <fmt/core.h>

#include "abi/kernel_name.h"

namespace ferry::profile {
namespace {

constexpr std::array kDirections = {"to device", "from device", "between devices"};

std::string placed(std::string_view what, const std::string& file, uint32_t line) {
  return file.empty() ? std::string(what) : fmt::format("{} {}:{}", what, file, line);
}

}  // namespace

std::optional<Span> spanOf(const Process& process, const Record& record) {
  if (const auto* directive = std::get_if<Directive>(&record))
    return Span{Activity::Host,
                {std::nullopt, directive->thread},
                directive->site,
                process.sinceStart(directive->start),
                directive->duration};
  if (const auto* launch = std::get_if<Launch>(&record))
    return Span{Activity::Kernel,
                {launch->device, process.queue},
                launch->kernel,
                process.sinceStart(launch->start),
                launch->duration};
  const auto* copy = std::get_if<Copy>(&record);
  if (!copy) return std::nullopt;
  uint64_t subject =
      copy->site * kDirections.size() + static_cast<uint32_t>(copy->direction) % kDirections.size();
  return Span{Activity::Copy, {copy->device, process.queue},
              subject,        process.sinceStart(copy->start),
              copy->duration, copy->bytes};
}

std::string Track::name() const {
  return device ? fmt::format("device {} queue {}", *device, number)
                : fmt::format("host thread {}", number);
}

std::string label(const Process& process, const Span& span) {
  if (span.activity == Activity::Kernel) {
    const Kernel& kernel = process.kernels[span.subject];
    return placed(abi::kernelTitle(kernel.name, process.details[span.subject].body_function),
                  kernel.file, kernel.line);
  }
  if (span.activity == Activity::Host) {
    const Site& site = process.sites[span.subject];
    return placed(directiveName(site.kind), site.file, site.line);
  }
  const Site& site = process.sites[span.subject / kDirections.size()];
  std::string what = fmt::format("{} {}", site.variable.empty() ? "copy" : site.variable,
                                 kDirections[span.subject % kDirections.size()]);
  return placed(what, site.file, site.line);
}

}  // namespace ferry::profile
