// Atomic operations on sizes that no instruction covers, such as a double-precision complex
// number. Each takes one of a table of locks, chosen by the address.
#include "device/openmp/lock.h"

namespace ferry::devicert {
namespace {

constexpr size_t kLocks = 256;
uint32_t locks[kLocks];

template <typename Action>
FERRY_INLINE void exclusively(const void* address, Action action) {
  uint32_t* word = &locks[reinterpret_cast<uintptr_t>(address) / 16 % kLocks];
  eachLaneInTurn([&] {
    lock(word);
    action();
    unlock(word);
  });
}

FERRY_INLINE bool sameBytes(const char* a, const char* b, size_t bytes) {
  for (size_t i = 0; i < bytes; i++)
    if (a[i] != b[i]) return false;
  return true;
}

}  // namespace

// Clang reserves the real names for its builtins.
void wideLoad(size_t bytes, const char* address, char* value, int32_t) __asm__("__atomic_load");
void wideStore(size_t bytes, char* address, const char* value, int32_t) __asm__("__atomic_store");
void wideExchange(size_t bytes, char* address, const char* value, char* old,
                  int32_t) __asm__("__atomic_exchange");
bool wideCompareExchange(size_t bytes, char* address, char* expected, const char* desired, int32_t,
                         int32_t) __asm__("__atomic_compare_exchange");

void wideLoad(size_t bytes, const char* address, char* value, int32_t /*order*/) {
  exclusively(address, [&] { __builtin_memcpy(value, address, bytes); });
}

void wideStore(size_t bytes, char* address, const char* value, int32_t /*order*/) {
  exclusively(address, [&] { __builtin_memcpy(address, value, bytes); });
}

void wideExchange(size_t bytes, char* address, const char* value, char* old, int32_t /*order*/) {
  exclusively(address, [&] {
    for (size_t i = 0; i < bytes; i++) {
      char replacement = value[i];
      old[i] = address[i];
      address[i] = replacement;
    }
  });
}

bool wideCompareExchange(size_t bytes, char* address, char* expected, const char* desired,
                         int32_t /*success_order*/, int32_t /*failure_order*/) {
  bool matched = false;
  exclusively(address, [&] {
    matched = sameBytes(address, expected, bytes);
    __builtin_memcpy(matched ? address : expected, matched ? desired : address, bytes);
  });
  return matched;
}

}  // namespace ferry::devicert
