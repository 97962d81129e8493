#include "support/error.h"

#include <cstdio>

#include "support/diagnostic_count.h"

namespace ferry {

std::string SourceLocation::text() const {
  if (line == 0) return file;
  if (column == 0) return fmt::format("{}:{}", file, line);
  return fmt::format("{}:{}:{}", file, line, column);
}

void internalError(std::string_view what, std::source_location here) {
  fail("internal error in {}:{}: {}. This is a bug in Ferry; please report it", here.file_name(),
       here.line(), what);
}

namespace {
constinit thread_local uint64_t printed = 0;
}  // namespace

uint64_t diagnosticsPrinted() { return printed; }

void printDiagnostic(std::string_view severity, const SourceLocation& where,
                     std::string_view message) {
  printed++;
  // One write, so that lines from several threads or ranks do not interleave.
  std::string line =
      fmt::format("{}: {}: {}\n", where.known() ? where.text() : "ferry", severity, message);
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace ferry
