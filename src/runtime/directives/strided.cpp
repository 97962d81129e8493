// Clang describes a section such as m[1:2:2][0:3] with an offset, a count and a stride for each
// dimension, and one more dimension for the element. The offset is in rows and the stride in
// bytes, already multiplied by the step, and neither the step nor the size of a row is passed. The
// last dimension's row is the element; for the others the step is read from the section's text.
#include "runtime/directives/strided.h"

#include <optional>
#include <span>
#include <string_view>

#include "events/events.h"
#include "support/error.h"
#include "support/text.h"

namespace ferry::runtime {
namespace {

using Dimensions = std::span<const abi::StridedDimension>;

// The steps in "m[1:2:2][0:3]", outermost first; nothing for one that is not a plain number.
std::vector<std::optional<int64_t>> writtenSteps(std::string_view expression) {
  std::vector<std::optional<int64_t>> steps;
  int depth = 0;
  int colons = 0;
  size_t field = 0;
  for (size_t at = 0; at < expression.size(); at++) {
    char letter = expression[at];
    if ((letter == '[' || letter == '(') && depth++ == 0) colons = 0;
    if (depth == 1 && letter == '?') colons--;
    if (depth == 1 && letter == ':' && ++colons == 2) field = at + 1;
    if ((letter == ']' || letter == ')') && --depth == 0 && letter == ']')
      steps.push_back(colons < 2 ? 1
                                 : parseInteger(normalised(expression.substr(field, at - field))));
  }
  return steps;
}

size_t startOffset(const mapping::Clause& section, Dimensions dimensions, size_t element_bytes) {
  std::string_view expression = events::Variable{section.name}.expression();
  size_t offset = dimensions.back().offset * element_bytes;
  for (size_t inner = 1; inner < dimensions.size(); inner++) {
    const abi::StridedDimension& dimension = dimensions[dimensions.size() - 1 - inner];
    if (dimension.offset == 0) continue;
    std::vector<std::optional<int64_t>> steps = writtenSteps(expression);
    std::optional<int64_t> step =
        inner < steps.size() ? steps[steps.size() - 1 - inner] : std::nullopt;
    if (!step || *step < 1)
      fail(
          "cannot tell where '{}' starts: Clang passes too little about an outer dimension that "
          "has a lower bound and a variable stride; write that stride as a number, or move the "
          "lower bound into a pointer",
          expression);
    offset += dimension.offset * (dimension.stride / *step);
  }
  return offset;
}

void appendParts(mapping::Clause part, Dimensions dimensions,
                 std::vector<mapping::Clause>& clauses) {
  if (dimensions.empty()) return clauses.push_back(part);
  for (uint64_t index = 0; index < dimensions.front().count; index++) {
    appendParts(part, dimensions.subspan(1), clauses);
    part.begin += dimensions.front().stride;
  }
}

}  // namespace

void expandStrided(const mapping::Clause& section, std::vector<mapping::Clause>& clauses) {
  Dimensions dimensions(reinterpret_cast<const abi::StridedDimension*>(section.begin),
                        section.bytes);
  mapping::Clause part = section;
  part.type &= ~abi::map::kStrided;
  part.bytes = dimensions.back().count * dimensions.back().stride;
  dimensions = dimensions.first(dimensions.size() - 1);
  part.begin = section.base + startOffset(section, dimensions, part.bytes);
  for (; !dimensions.empty() && dimensions.back().stride == part.bytes;
       dimensions = dimensions.first(dimensions.size() - 1))
    part.bytes *= dimensions.back().count;
  appendParts(part, dimensions, clauses);
}

}  // namespace ferry::runtime
