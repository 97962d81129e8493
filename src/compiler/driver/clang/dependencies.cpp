#include "compiler/driver/clang/dependencies.h"

#include <set>
#include <string_view>
#include <vector>

namespace ferry::driver {
namespace {

struct Rule {
  std::vector<std::string> prerequisites;  // still escaped
  size_t end = 0;                          // where its last line ends
};

Rule firstRule(std::string_view text) {
  Rule rule;
  std::string word;
  bool past_targets = false;
  auto end_word = [&] {
    if (past_targets && !word.empty()) rule.prerequisites.push_back(word);
    past_targets |= word.ends_with(':');
    word.clear();
  };
  for (size_t& at = rule.end; at < text.size() && text[at] != '\n'; at++) {
    std::string_view pair = text.substr(at, 2);
    if (pair == "\\ ")
      word += pair;
    else if (pair == "\\\n" || text[at] == ' ')
      end_word();
    else
      word += text[at];
    if (pair == "\\ " || pair == "\\\n") at++;
  }
  end_word();
  return rule;
}

}  // namespace

std::string mergeDependencies(std::string host, std::span<const std::string> devices,
                              bool phony_targets) {
  Rule rule = firstRule(host);
  std::set<std::string> known(rule.prerequisites.begin(), rule.prerequisites.end());
  std::string added;
  for (const std::string& device : devices)
    for (const std::string& file : firstRule(device).prerequisites) {
      if (!known.insert(file).second) continue;
      added += " \\\n  " + file;
      if (phony_targets) host += file + ":\n";
    }
  return host.insert(rule.end, added);
}

}  // namespace ferry::driver
