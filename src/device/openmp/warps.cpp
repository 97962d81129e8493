// The shuffles and the ballot of ompx.h.
#include "abi/kernel_language.h"
#include "device/openmp/primitives.h"

namespace ferry::devicert {
namespace {

template <typename T>
FERRY_INLINE T shuffleDown(LaneMask mask, T value, uint32_t delta, uint32_t width) {
  struct Words {
    int32_t each[sizeof(T) / 4];
  };
  auto words = __builtin_bit_cast(Words, value);
  uint32_t source = abi::laneBelow(lane(), delta, min(width, kLanes));
  for (int32_t& word : words.each) word = shuffle(mask, word, source);
  return __builtin_bit_cast(T, words);
}

}  // namespace

extern "C" {

LaneMask ompx_ballot_sync(LaneMask mask, int32_t condition) {
  return ballotAmong(mask, condition != 0);
}

int32_t ompx_shfl_down_sync_i(LaneMask mask, int32_t value, uint32_t delta, int32_t width) {
  return shuffleDown(mask, value, delta, width);
}
int64_t ompx_shfl_down_sync_l(LaneMask mask, int64_t value, uint32_t delta, int32_t width) {
  return shuffleDown(mask, value, delta, width);
}
float ompx_shfl_down_sync_f(LaneMask mask, float value, uint32_t delta, int32_t width) {
  return shuffleDown(mask, value, delta, width);
}
double ompx_shfl_down_sync_d(LaneMask mask, double value, uint32_t delta, int32_t width) {
  return shuffleDown(mask, value, delta, width);
}

}  // extern "C"

}  // namespace ferry::devicert
