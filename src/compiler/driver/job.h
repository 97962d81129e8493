// One command that Clang's or Flang's driver would run, as `-###` prints it.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace ferry::driver {

struct Job {
  std::vector<std::string> words;  // the program first; a front end's input last

  bool isFrontEnd() const;  // -cc1 or -fc1
  const std::string& input() const { return words.back(); }
  std::string output() const { return valueAfter("-o").value_or(""); }
  // What its last -O flag asks for, from 0 to 3.
  unsigned optimizationLevel() const;

  bool has(std::string_view flag) const;
  std::optional<std::string> valueAfter(std::string_view flag) const;
  // The rest of the last word that starts with `prefix`.
  std::optional<std::string> valueJoinedTo(std::string_view prefix) const;

  // Adds flags after a front end's others, so that they win.
  void add(std::initializer_list<std::string> flags);
  // Gives a flag that takes a separate value this one, adding the flag if it is absent.
  void set(const std::string& flag, const std::string& value);
  // Removes each use of a flag, and the `values` words after it.
  void remove(std::string_view flag, size_t values = 0);
  void removeStartingWith(std::string_view prefix);

  // Quoted as `-###` quotes it, or as `-v` does: only where a shell would need it.
  std::string text(bool quote_all) const;
};

}  // namespace ferry::driver
