#include "doubles/cuda/ptx.h"

#include <algorithm>
#include <cstdlib>

#include "support/text.h"

namespace ferry::doubles {
namespace {

// ".param .u64 .ptr .align 1 NAME", or ".param .align 8 .b8 NAME[24]".
size_t parameterBytes(const std::string& declaration) {
  size_t bits = 0;
  for (const char* type : {" .u", " .s", " .b", " .f"})
    bits = std::max<size_t>(bits, numberAfter(declaration, type));
  return bits / 8 * std::max(numberAfter(declaration, "["), 1U);
}

}  // namespace

unsigned numberAfter(std::string_view ptx, std::string_view directive) {
  size_t at = ptx.find(directive);
  if (at == std::string_view::npos) return 0;
  return std::strtoul(std::string(ptx.substr(at + directive.size(), 12)).c_str(), nullptr, 10);
}

std::optional<PtxEntry> findEntry(std::string_view ptx, const std::string& name) {
  size_t start = ptx.find(".entry " + name + "(");
  if (start == std::string_view::npos) return std::nullopt;
  std::string_view head = ptx.substr(start, ptx.find('{', start) - start);
  size_t open = head.find('(') + 1;
  PtxEntry entry;
  for (const std::string& declaration : split(head.substr(open, head.find(')') - open), ','))
    entry.parameter_bytes.push_back(parameterBytes(declaration));
  if (unsigned bound = numberAfter(head, ".maxntid ")) entry.max_threads = bound;
  return entry;
}

bool declaresVariable(std::string_view ptx, const std::string& name) {
  return std::ranges::any_of(split(ptx, '\n'), [&](const std::string& line) {
    std::string declared = line.substr(0, std::min(line.find_first_of("[;"), line.find(" =")));
    return line.starts_with('.') && declared.ends_with(" " + name) &&
           (line.find(".global ") != std::string::npos ||
            line.find(".const ") != std::string::npos);
  });
}

}  // namespace ferry::doubles
