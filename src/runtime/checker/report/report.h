#pragma once

#include <string>
#include <vector>

#include "runtime/checker/types.h"

namespace ferry::checker {

inline constexpr std::string_view kStaleRead = "stale-read";
inline constexpr std::string_view kUninitializedRead = "uninitialized-read";
inline constexpr std::string_view kOutOfBounds = "out-of-bounds";
inline constexpr std::string_view kUnmappedAccess = "unmapped-access";
inline constexpr std::string_view kDataRace = "data-race";
inline constexpr std::string_view kLeak = "leak";  // the one kind that is a warning

struct Note {
  SourceLocation where;
  std::string text;
};

struct Report {
  std::string_view kind;
  SourceLocation where;
  std::string function;
  std::string variable;
  std::string message;
  std::vector<Note> notes;
  std::string fix;
};

// Reads the suppressions. `end_program` is how an error stops the run.
void startReporting(void (*end_program)(int status));

// Whether a report for this access would be its first. Saves composing one for every element.
bool isFirstFault(const Site* site);

// Prints it, unless it is suppressed or its place has been reported. An error then ends the
// program, unless halt_on_error is off.
void submit(const Report& report);

bool foundErrors();

}  // namespace ferry::checker
