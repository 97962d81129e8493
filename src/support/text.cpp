#include "support/text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdlib>
#include <numeric>

#include "support/error.h"

namespace ferry {
namespace {

size_t editDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 1; j <= b.size(); j++) {
      size_t replaced = diagonal + (letter != b[j - 1]);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

bool isDigit(char letter) { return letter >= '0' && letter <= '9'; }

std::optional<int64_t> parseInBase(std::string_view text, int base) {
  int64_t value = 0;
  auto [end, error] = std::from_chars(text.begin(), text.end(), value, base);
  if (error != std::errc() || end != text.end()) return std::nullopt;
  return value;
}

}  // namespace

std::string normalised(std::string_view text) {
  std::string result;
  for (unsigned char letter : text)
    if (!std::isspace(letter)) result += static_cast<char>(std::tolower(letter));
  return result;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> pieces;
  while (!text.empty()) {
    size_t end = std::min(text.find(separator), text.size());
    if (end > 0) pieces.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return pieces;
}

std::optional<int64_t> parseInteger(std::string_view text) { return parseInBase(text, 10); }

std::optional<bool> parseBoolean(std::string_view text) {
  for (const char* word : {"1", "true", "on", "yes", "t", "y", ".true.", ".t.", "enabled"})
    if (text == word) return true;
  for (const char* word : {"0", "false", "off", "no", "f", "n", ".false.", ".f.", "disabled"})
    if (text == word) return false;
  return std::nullopt;
}

std::string nearest(std::string_view word, std::span<const std::string> candidates) {
  auto best = std::min_element(candidates.begin(), candidates.end(), [&](auto& a, auto& b) {
    return editDistance(word, a) < editDistance(word, b);
  });
  return best == candidates.end() ? std::string() : *best;
}

std::string byteSize(uint64_t bytes) {
  if (bytes < 1024) return fmt::format("{} B", bytes);
  constexpr std::array kUnits = {"KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
  double value = static_cast<double>(bytes) / 1024;
  size_t unit = 0;
  for (; value >= 1024; unit++) value /= 1024;
  return fmt::format("{:.1f} {}", value, kUnits[unit]);
}

std::optional<std::string> setting(const char* name) {
  const char* raw = std::getenv(name);
  std::string value;
  for (const std::string& word : split(raw ? raw : "", ' ')) {
    // "1 6" is not 16.
    if (!value.empty() && isDigit(value.back()) && isDigit(word.front())) value += ' ';
    value += normalised(word);
  }
  if (value.empty()) return std::nullopt;
  return value;
}

std::optional<int64_t> integerSetting(const char* name) {
  std::optional<std::string> text = setting(name);
  if (!text) return std::nullopt;
  std::optional<int64_t> value = text->starts_with("0x")
                                     ? parseInBase(text->substr(2), 16)
                                     : parseInteger(text->substr(text->starts_with('+') ? 1 : 0));
  if (value) return value;
  fail("{} is '{}', which is not a whole number; set it to one, or unset it", name, *text);
}

std::optional<bool> booleanSetting(const char* name) {
  std::optional<std::string> text = setting(name);
  if (!text) return std::nullopt;
  if (std::optional<bool> value = parseBoolean(*text)) return value;
  fail("{} is '{}'; set it to 1 or 0, or unset it", name, *text);
}

}  // namespace ferry
