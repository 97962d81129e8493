#include "runtime/events/events.h"

#include "support/text.h"

namespace ferry::events {
namespace {

struct Fields {
  std::string_view first;
  std::string_view second;
  uint32_t line = 0;
  uint32_t column = 0;
};

std::string_view takeLast(std::string_view& text) {
  size_t separator = text.rfind(';');
  if (separator == std::string_view::npos) return {};
  std::string_view field = text.substr(separator + 1);
  text.remove_suffix(field.size() + 1);
  return field;
}

// From the right, since a file's name may hold semicolons.
Fields splitFields(const char* encoded) {
  std::string_view text = encoded ? encoded : "";
  if (text.size() < 3 || text.starts_with(";unknown;unknown;")) return {};
  text = text.substr(1, text.size() - 3);
  Fields fields;
  fields.column = parseInteger(takeLast(text)).value_or(0);
  fields.line = parseInteger(takeLast(text)).value_or(0);
  fields.second = takeLast(text);
  fields.first = text;
  return fields;
}

}  // namespace

std::string_view Place::file() const { return splitFields(encoded).first; }
std::string_view Place::function() const { return splitFields(encoded).second; }
uint32_t Place::line() const { return splitFields(encoded).line; }
uint32_t Place::column() const { return splitFields(encoded).column; }

std::string_view Variable::expression() const {
  std::string_view first = splitFields(encoded).first;
  first = first.substr(0, first.find(';'));
  return first == "unknown" ? std::string_view() : first;
}

std::string_view Variable::name() const {
  std::string_view text = expression();
  if (!text.ends_with(']') && !text.ends_with(')')) return text;
  // Drops the trailing subscripts only: "rows[i].values[0:n]" names "rows[i].values".
  int depth = 0;
  for (size_t end = text.size(); end > 0; end--) {
    char letter = text[end - 1];
    bool closes = letter == ']' || letter == ')';
    if (depth == 0 && !closes) return text.substr(0, end);
    depth += closes - (letter == '[' || letter == '(');
  }
  return text;
}

}  // namespace ferry::events
