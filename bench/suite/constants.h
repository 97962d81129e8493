#pragma once

enum {
  kBins = 256,
  kModes = 64,
  kCells = 4096,
  kBlock = 256,
  kTile = 16,
  kPairsPerBatch = 256,
  // A congruential generator modulo 2^31, with the multiplier 5^13 of NAS EP.
  kMultiplier = 1220703125,
  kSeed = 271828183,
  kMask = 0x7fffffff,
};
