// How the tools write tables, figures and JSON.
#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::tools {

using Json = nlohmann::ordered_json;

// Bytes that are not UTF-8, which a file's name may hold, become U+FFFD.
std::string jsonText(const Json& value, int indent = 2);

// With control characters spelt out, so that a name cannot drive the terminal.
std::string printable(std::string_view text);

// "850 ns", "12.3 ms".
std::string duration(uint64_t nanoseconds);

// Aligned columns. The first `text_columns` are flush left, and the rest flush right.
class Table {
 public:
  Table(std::vector<std::string> headings, size_t text_columns);
  void add(std::vector<std::string> row);
  std::string text() const;

 private:
  std::vector<std::vector<std::string>> rows_;
  size_t text_columns_;
};

}  // namespace ferry::tools
