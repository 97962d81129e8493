#include "tools/output.h"

#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>

namespace ferry::tools {
namespace {

size_t letters(std::string_view utf8) {
  return std::ranges::count_if(utf8, [](char byte) { return (byte & 0xc0) != 0x80; });
}

}  // namespace

std::string jsonText(const Json& value, int indent) {
  return value.dump(indent, ' ', false, Json::error_handler_t::replace) + '\n';
}

std::string printable(std::string_view text) {
  std::string result;
  for (unsigned char letter : text)
    result += letter < ' ' || letter == 0x7f ? fmt::format("\\x{:02x}", letter)
                                             : std::string(1, static_cast<char>(letter));
  return result;
}

std::string duration(uint64_t nanoseconds) {
  auto value = static_cast<double>(nanoseconds);
  if (value < 1e3) return fmt::format("{} ns", nanoseconds);
  if (value < 1e6) return fmt::format("{:.1f} us", value / 1e3);
  if (value < 1e9) return fmt::format("{:.1f} ms", value / 1e6);
  return fmt::format("{:.2f} s", value / 1e9);
}

Table::Table(std::vector<std::string> headings, size_t text_columns)
    : rows_{std::move(headings)}, text_columns_(text_columns) {}

void Table::add(std::vector<std::string> row) {
  for (std::string& cell : row) cell = printable(cell);
  rows_.push_back(std::move(row));
}

std::string Table::text() const {
  std::vector<size_t> widths(rows_.front().size());
  for (const auto& row : rows_)
    for (size_t i = 0; i < row.size(); i++) widths[i] = std::max(widths[i], letters(row[i]));
  std::string result;
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); i++) {
      std::string padding(widths[i] - letters(row[i]), ' ');
      result += i < text_columns_ ? row[i] + padding : padding + row[i];
      result += "  ";
    }
    result.erase(result.find_last_not_of(' ') + 1);
    result += '\n';
  }
  return result;
}

}  // namespace ferry::tools
