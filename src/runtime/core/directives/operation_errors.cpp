// What an Operation tells the user when it cannot go on.
#include "runtime/core/directives/operation.h"
#include "runtime/core/fatal.h"
#include "support/text.h"

namespace ferry::runtime {
namespace {

// "'x[0:n]' (800 bytes at 0x5581c2a0)"
std::string describe(const char* name, mapping::Address begin, size_t bytes) {
  std::string_view expression = events::Variable{name}.expression();
  std::string extent = fmt::format("{} bytes at {:#x}", bytes, begin);
  if (expression.empty()) return fmt::format("an unnamed item ({})", extent);
  return fmt::format("'{}' ({})", expression, extent);
}

}  // namespace

Error Operation::explain(const mapping::Refusal& refusal) {
  using Reason = mapping::Refusal::Reason;
  const auto& [reason, clause, entry] = refusal;
  std::string item = describe(clause.name, clause.begin, clause.bytes);
  std::string other = describe(entry.name, entry.begin, entry.bytes());
  std::string where = device.description();
  switch (reason) {
    case Reason::NotPresent:
      return Error(
          fmt::format("{} is not present on {}, and the `present` modifier requires it; "
                      "map it earlier, or drop the modifier",
                      item, where));
    case Reason::Overlaps:
      return Error(
          fmt::format("{} overlaps {}, which is already mapped on {}, without lying inside "
                      "it; map the larger section first, or unmap the other",
                      item, other, where));
    case Reason::OutOfMemory:
      return Error(fmt::format(
          "out of memory on {}: no room for the {} of {}, with {} of {} in use; "
          "map less at a time, or unmap what is no longer needed",
          where, byteSize(clause.bytes), item, byteSize(device.data()->pool.bytesInUse()),
          byteSize(device.info().memory_bytes)));
    case Reason::SelfMapHasCopy:
      return Error(
          fmt::format("{} is a self map, but {} already has a copy of its own on {}; unmap "
                      "that first, or drop `self`",
                      item, other, where));
    case Reason::SelfMapUnreachable: break;
  }
  return Error(
      fmt::format("{} is a self map, but {} would need a copy, as it cannot reach host "
                  "memory: {}",
                  item, where, device.info().why_no_host_access));
}

void Operation::abandon(const std::exception& error) {
  if (event_) events::emit(&events::Listener::directiveFailed, event());
  fatal(error, site_.location());
}

}  // namespace ferry::runtime
