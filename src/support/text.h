// Reading the words that users type into flags and environment variables.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace ferry {

// Lower case and without white space, neither of which matters in a setting.
std::string normalised(std::string_view text);

// The non-empty pieces between separators.
std::vector<std::string> split(std::string_view text, char separator);

// The whole text as a decimal number.
std::optional<int64_t> parseInteger(std::string_view text);

// "1", "true", "on", "yes", or their opposites.
std::optional<bool> parseBoolean(std::string_view text);

// The candidate that is fewest edits away from a misspelt word.
std::string nearest(std::string_view word, std::span<const std::string> candidates);

// "512 B", "1.5 MiB".
std::string byteSize(uint64_t bytes);

// An environment variable's normalised value; nothing when it is unset or blank.
std::optional<std::string> setting(const char* name);
// These two fail, naming the variable, on a value of another kind.
std::optional<int64_t> integerSetting(const char* name);
std::optional<bool> booleanSetting(const char* name);

}  // namespace ferry
