#include "runtime/checker/options.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <vector>

#include "support/error.h"
#include "support/text.h"

namespace ferry::checker {
namespace {

constexpr std::string_view kSeparators = ":, \t\n";

void skip(std::string_view& text, std::string_view letters) {
  text.remove_prefix(std::min(text.find_first_not_of(letters), text.size()));
}

std::string_view takeUntil(std::string_view& text, std::string_view letters) {
  std::string_view taken = text.substr(0, text.find_first_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

std::string_view takeValue(std::string_view& text) {
  skip(text, " \t");
  if (!text.starts_with('"') && !text.starts_with('\'')) return takeUntil(text, kSeparators);
  std::string_view quote = text.substr(0, 1);
  text.remove_prefix(1);
  std::string_view value = takeUntil(text, quote);
  skip(text, quote);
  return value;
}

bool asBoolean(const std::string& name, std::string_view value) {
  if (std::optional<bool> result = parseBoolean(normalised(value))) return *result;
  fail("FERRY_SANITIZE gives {} the value '{}'; use 1 or 0", name, value);
}

void set(Options& options, const std::string& name, std::string_view value) {
  // The program may change its folder before these files are used.
  auto path = [&] { return value.empty() ? "" : std::filesystem::absolute(value).string(); };
  if (name == "halt_on_error") {
    options.halt_on_error = asBoolean(name, value);
  } else if (name == "detect_races" || name == "races") {
    options.detect_races = asBoolean(name, value);
  } else if (name == "detect_leaks" || name == "leaks") {
    options.detect_leaks = asBoolean(name, value);
  } else if (name == "suppressions") {
    options.suppressions = path();
  } else if (name == "sarif") {
    options.sarif = path();
  } else if (name == "exitcode") {
    int64_t code = parseInteger(value).value_or(-1);
    if (code < 0 || code > 255) fail("FERRY_SANITIZE gives exitcode '{}'; use 0 to 255", value);
    options.exitcode = static_cast<int>(code);
  } else {
    std::vector<std::string> known = {"halt_on_error", "detect_races", "detect_leaks",
                                      "suppressions",  "sarif",        "exitcode"};
    fail("FERRY_SANITIZE has no option '{}'; did you mean '{}'?", name, nearest(name, known));
  }
}

Options parse(std::string_view text) {
  Options options;
  for (skip(text, kSeparators); !text.empty(); skip(text, kSeparators)) {
    std::string name = normalised(takeUntil(text, "=:,"));
    if (!text.starts_with('='))
      fail("FERRY_SANITIZE has '{}' with no value; write NAME=VALUE, as in halt_on_error=0", name);
    text.remove_prefix(1);
    set(options, name, takeValue(text));
  }
  return options;
}

}  // namespace

const Options& options() {
  static const Options& parsed = *new Options([] {
    const char* text = std::getenv("FERRY_SANITIZE");
    return parse(text ? text : "");
  }());
  return parsed;
}

}  // namespace ferry::checker
