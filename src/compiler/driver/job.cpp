#include "compiler/driver/job.h"

#include <algorithm>

#include "support/text.h"

namespace ferry::driver {
namespace {

std::string inQuotes(std::string_view word) {
  std::string text = "\"";
  for (char letter : word) {
    if (letter == '"' || letter == '\\' || letter == '$') text += '\\';
    text += letter;
  }
  return text + '"';
}

}  // namespace

bool Job::isFrontEnd() const {
  return words.size() > 2 && (words[1] == "-cc1" || words[1] == "-fc1");
}

unsigned Job::optimizationLevel() const {
  std::string level = valueJoinedTo("-O").value_or("0");
  if (level == "fast") return 3;
  if (level == "s" || level == "z") return 2;
  return std::clamp<int64_t>(parseInteger(level).value_or(1), 0, 3);
}

bool Job::has(std::string_view flag) const { return std::ranges::find(words, flag) != words.end(); }

std::optional<std::string> Job::valueAfter(std::string_view flag) const {
  for (size_t index = words.size(); index-- > 1;)
    if (words[index - 1] == flag) return words[index];
  return std::nullopt;
}

std::optional<std::string> Job::valueJoinedTo(std::string_view prefix) const {
  for (size_t index = words.size(); index-- > 1;)
    if (words[index].starts_with(prefix)) return words[index].substr(prefix.size());
  return std::nullopt;
}

void Job::add(std::initializer_list<std::string> flags) {
  size_t input_words = words.size() > 3 && words[words.size() - 3] == "-x" ? 3 : 1;
  words.insert(words.end() - input_words, flags);
}

void Job::set(const std::string& flag, const std::string& value) {
  remove(flag, 1);
  add({flag, value});
}

void Job::remove(std::string_view flag, size_t values) {
  for (auto word = words.begin(); (word = std::find(word, words.end(), flag)) != words.end();)
    word = words.erase(word, word + std::min<ptrdiff_t>(1 + values, words.end() - word));
}

void Job::removeStartingWith(std::string_view prefix) {
  std::erase_if(words, [&](const std::string& word) { return word.starts_with(prefix); });
}

std::string Job::text(bool quote_all) const {
  std::string line;
  for (const std::string& word : words) {
    bool plain = !quote_all && !line.empty() && word.find_first_of(" \"\\$") == std::string::npos;
    line += ' ' + (plain ? word : inQuotes(word));
  }
  return line;
}

}  // namespace ferry::driver
