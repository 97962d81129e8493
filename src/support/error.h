// The two ways in which Ferry fails. Each is thrown where it is found and printed, once, at the
// edge: a tool's main() or a runtime entry point.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace ferry {

struct SourceLocation {
  std::string file;  // empty when unknown
  uint32_t line = 0;
  uint32_t column = 0;

  bool known() const { return !file.empty(); }
  // "FILE:LINE:COL", without the parts that are unknown.
  std::string text() const;
};

// A fault in the user's program, command line or machine. The message gives the cause, then the
// way out.
class Error : public std::runtime_error {
 public:
  explicit Error(const std::string& message, SourceLocation where = {})
      : std::runtime_error(message), where_(std::move(where)) {}

  const SourceLocation& where() const { return where_; }

 private:
  SourceLocation where_;
};

template <typename... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

template <typename... Args>
[[noreturn]] void failAt(const SourceLocation& where, fmt::format_string<Args...> format,
                         Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...), where);
}

// For a broken invariant: throws an Error which says that it is Ferry's bug.
[[noreturn]] void internalError(std::string_view what,
                                std::source_location here = std::source_location::current());

// Prints "FILE:LINE:COL: SEVERITY: MESSAGE" on stderr, with "ferry" for an unknown place.
void printDiagnostic(std::string_view severity, const SourceLocation& where,
                     std::string_view message);

inline void printError(const Error& error) {
  printDiagnostic("error", error.where(), error.what());
}

}  // namespace ferry
