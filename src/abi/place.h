// The strings by which the front ends say where something stands in the source:
//
//   ";FILE;FUNCTION;LINE;COLUMN;;"      a construct, in its Ident
//   ";EXPRESSION;FILE;LINE;COLUMN;;"    a list item, at its declaration
#pragma once

#include <fmt/core.h>

#include <string>
#include <string_view>

#include "support/text.h"

namespace ferry::abi {

// It points into the string that it was read from.
struct Place {
  std::string_view file;      // for a list item, the expression
  std::string_view function;  // for a list item, the file
  uint32_t line = 0;
  uint32_t column = 0;

  std::string text() const { return fmt::format(";{};{};{};{};;", file, function, line, column); }
};

// Empty for a string of another form, and for a place that the front end did not know.
// The fields are taken from the right, since a file's name may hold semicolons.
inline Place parsePlace(std::string_view text) {
  if (text.size() < 3 || !text.starts_with(';') || !text.ends_with(";;")) return {};
  if (text.starts_with(";unknown;unknown;")) return {};
  text = text.substr(1, text.size() - 3);
  auto take_last = [&] {
    size_t separator = text.rfind(';');
    if (separator == std::string_view::npos) return std::string_view();
    std::string_view field = text.substr(separator + 1);
    text.remove_suffix(field.size() + 1);
    return field;
  };
  auto column = static_cast<uint32_t>(parseInteger(take_last()).value_or(0));
  auto line = static_cast<uint32_t>(parseInteger(take_last()).value_or(0));
  std::string_view function = take_last();
  return {text, function, line, column};
}

inline Place parsePlace(const char* text) { return parsePlace(std::string_view(text ? text : "")); }

}  // namespace ferry::abi
