// What a Fortran source says, read from the preprocessor's output before anything is compiled.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/error.h"

namespace ferry::driver {

struct Directive {
  SourceLocation where;
  std::string text;  // after the sentinel, in lower case, without blanks or continuations
  size_t begin = 0;  // its lines in the text that was scanned
  size_t end = 0;
  uint32_t last_line = 0;
  size_t loop_end = 0;   // of the `do` block that follows it; may fall short, or be 0
  bool respelt = false;  // `text` is no longer what those lines say

  bool mentions(std::string_view word) const { return text.find(word) != std::string::npos; }
};

// Splits at the separators that no parenthesis encloses, and keeps empty pieces.
std::vector<std::string> splitOutside(std::string_view text, char separator);

// Takes "NAME(...)" or "nowait" from the front of a directive's clauses.
std::string takeClause(std::string_view& text);

struct SourceScan {
  std::vector<Directive> directives;
  bool has_do_concurrent = false;
  bool has_module = false;

  bool usesDevices() const;
  bool mentions(std::string_view word) const;  // in any directive
  // Whether a `requires` directive has this clause.
  bool demands(std::string_view clause) const;
};

// `text` is what `flang -E` prints for `file`.
SourceScan scanSource(const std::string& file, std::string_view text);

}  // namespace ferry::driver
