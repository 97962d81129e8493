// Clang 22 describes a section such as m[1:2:2][0:3] with an offset, a count and a stride for each
// dimension, and one more dimension for the element. Much is lost on the way: where the section
// starts, the size of a row (the stride is already multiplied by the step), and, unless all counts
// are constant, how many dimensions there are. The section's text, which always comes with it,
// makes up for most of that. What it cannot settle is refused.
#include "runtime/core/directives/strided.h"

#include <algorithm>
#include <cctype>
#include <cstring>
#include <optional>
#include <span>
#include <string_view>

#include "runtime/events/events.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::runtime {
namespace {

using mapping::Clause;
using StridedDimensions = std::span<const abi::StridedDimension>;

struct Subscript {
  bool is_section = false;
  std::optional<int64_t> step = 1;  // nothing when it is not a plain number
};

// The subscripts that the expression ends with, outermost first.
std::vector<Subscript> subscriptsOf(events::Variable variable) {
  std::string_view text = variable.expression().substr(variable.name().size());
  std::vector<Subscript> subscripts;
  int depth = 0;
  int colons = 0;
  size_t step_at = 0;
  for (size_t at = 0; at < text.size(); at++) {
    char letter = text[at];
    if (text.substr(at, 2) == "::" && at > 0 &&
        (std::isalpha(text[at - 1]) || text[at - 1] == '>')) {
      at++;  // a qualified name
      continue;
    }
    if ((letter == '[' || letter == '(') && depth++ == 0) colons = 0;
    if (depth == 1 && letter == '?') colons--;
    if (depth == 1 && letter == ':' && ++colons == 2) step_at = at + 1;
    if ((letter == ']' || letter == ')') && --depth == 0 && letter == ']') {
      std::string step = colons == 2 ? normalised(text.substr(step_at, at - step_at)) : "";
      subscripts.push_back({colons > 0, step.empty() ? 1 : parseInteger(step)});
    }
  }
  return subscripts;
}

[[noreturn]] void refuse(const char* name, std::string_view what, std::string_view way_out) {
  fail("cannot update '{}': Clang does not pass on {}; {}", events::Variable{name}.expression(),
       what, way_out);
}

// A member's start survives in the item before it, which spans the members that are named.
mapping::Address startOfMember(const Clause& section, bool more_members,
                               const std::vector<Clause>& clauses) {
  if (more_members || clauses.empty() || clauses.back().has(abi::map::kMemberOf))
    refuse(section.name, "where a strided member starts when others are named with it",
           "give it a directive of its own");
  return clauses.back().begin;
}

mapping::Address startOfArray(const Clause& section, std::span<const Subscript> subscripts,
                              StridedDimensions dimensions, size_t element_bytes) {
  mapping::Address start = section.base + dimensions.back().offset * element_bytes;
  for (size_t index = 0; index + 1 < dimensions.size(); index++) {
    if (dimensions[index].offset == 0) continue;
    std::optional<int64_t> step = subscripts[index].step;
    if (!step || *step < 1)
      refuse(section.name, "a variable stride", "write the stride as a number");
    start += dimensions[index].offset * (dimensions[index].stride / *step);
  }
  return start;
}

void appendParts(Clause part, StridedDimensions dimensions, std::vector<Clause>& clauses) {
  if (dimensions.empty()) return clauses.push_back(part);
  for (uint64_t index = 0; index < dimensions.front().count; index++) {
    appendParts(part, dimensions.subspan(1), clauses);
    part.begin += dimensions.front().stride;
  }
}

}  // namespace

void expandStrided(const Clause& section, bool more_members, std::vector<Clause>& clauses) {
  std::vector<Subscript> subscripts = subscriptsOf({section.name});
  if (subscripts.empty() || !std::ranges::all_of(subscripts, &Subscript::is_section))
    refuse(section.name, "a plain index beside a strided section", "write the index i as i:1");
  const auto* described = reinterpret_cast<const abi::StridedDimension*>(section.begin);
  StridedDimensions dimensions(described, subscripts.size());

  Clause part = section;
  part.type &= ~abi::map::kStrided;
  part.bytes = described[dimensions.size()].stride;
  part.begin = section.has(abi::map::kMemberOf)
                   ? startOfMember(section, more_members, clauses)
                   : startOfArray(section, subscripts, dimensions, part.bytes);
  for (; !dimensions.empty() && dimensions.back().stride == part.bytes;
       dimensions = dimensions.first(dimensions.size() - 1))
    part.bytes *= dimensions.back().count;
  appendParts(part, dimensions, clauses);
}

void refuseLostStrides(const abi::Items& items) {
  for (uint32_t index = 0; items.names && index < items.count; index++) {
    const char* name = items.names[index];
    const char* colon = name ? std::strchr(name, ':') : nullptr;
    if (!colon || !std::strchr(colon + 1, ':') || (items.types[index] & abi::map::kStrided))
      continue;
    bool copies = items.types[index] & (abi::map::kTo | abi::map::kFrom);
    for (const Subscript& subscript : subscriptsOf({name}))
      if (copies && !subscript.step)
        refuse(name, "a variable stride",
               "write the stride as a number, or use omp_target_memcpy_rect");
  }
}

}  // namespace ferry::runtime
