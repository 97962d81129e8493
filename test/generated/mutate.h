// Seeded mutation fuzzing. FERRY_FUZZ_ROUNDS asks for a longer run than CI's.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <string>

#include "support/error.h"
#include "support/text.h"

namespace ferry::fuzz {

inline std::string mutated(std::string bytes, std::mt19937_64& random) {
  for (uint64_t edits = 1 + random() % 3; edits > 0 && !bytes.empty(); edits--) {
    size_t at = random() % bytes.size(), length = 1 + random() % 8;
    switch (random() % 8) {
      case 0: bytes.resize(at); break;
      case 1: bytes.erase(at, length); break;
      case 2: bytes.insert(at, bytes.substr(random() % bytes.size(), length)); break;
      case 3: bytes.replace(at, length, length, random() % 2 ? '\xff' : '\0'); break;
      case 4: bytes[at] ^= static_cast<char>(1 << random() % 8); break;
      default: bytes[at] = static_cast<char>(random());
    }
  }
  return bytes;
}

// `parse` may accept a mutant of `valid` or throw an Error; anything else fails the test.
template <typename Parse>
void mutantsParseOrFail(const std::string& valid, int64_t rounds, Parse parse) {
  parse(valid);
  rounds = integerSetting("FERRY_FUZZ_ROUNDS").value_or(rounds);
  int64_t refused = 0;
  for (int64_t seed = 0; seed < rounds; seed++) {
    std::mt19937_64 random(seed);
    SCOPED_TRACE(seed);
    try {
      parse(mutated(valid, random));
    } catch (const Error&) {
      refused++;
    }
  }
  EXPECT_GT(refused, 0);
}

}  // namespace ferry::fuzz
