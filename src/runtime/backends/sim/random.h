// Randomness that is the same with every standard library, so that a seed can be passed on.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace ferry::backends::sim {

// SplitMix64.
class Random {
 public:
  explicit Random(uint64_t seed = 0) : state_(seed) {}

  uint64_t next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint32_t below(uint32_t bound) { return ((next() >> 32) * bound) >> 32; }

 private:
  uint64_t state_;
};

// A shuffle of 0 to size - 1 that takes no memory.
class Permutation {
 public:
  Permutation(uint32_t size, Random& random) : size_(size), bits_(std::bit_width(size - 1)) {
    for (uint64_t& key : keys_) key = random.next();
  }

  // Each step is a bijection on `bits_` bits; repeating them leads back into the range.
  uint32_t operator[](uint64_t index) const {
    do {
      for (uint64_t key : keys_) {
        index = (index * (key | 1) + (key >> 32)) & ((uint64_t{1} << bits_) - 1);
        index ^= index >> (bits_ / 2 + 1);
      }
    } while (index >= size_);
    return index;
  }

 private:
  uint32_t size_;
  unsigned bits_;
  std::array<uint64_t, 3> keys_;
};

}  // namespace ferry::backends::sim
