#include "runtime/events/events.h"

#include "abi/place.h"

namespace ferry::events {

std::string_view Place::file() const { return abi::parsePlace(encoded).file; }
std::string_view Place::function() const { return abi::parsePlace(encoded).function; }
uint32_t Place::line() const { return abi::parsePlace(encoded).line; }
uint32_t Place::column() const { return abi::parsePlace(encoded).column; }

std::string_view Variable::expression() const {
  std::string_view first = abi::parsePlace(encoded).file;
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
