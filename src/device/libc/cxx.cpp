// What C++ code calls without saying so. A GPU has no exceptions, so where the host would throw
// one, the kernel ends with a message.
#include "device/openmp/failure.h"
#include "device/openmp/heap.h"
#include "device/openmp/lock.h"

namespace devicert = ferry::devicert;

// NOLINTBEGIN(bugprone-std-namespace-modification): this is the standard library's part.
namespace std {

enum class align_val_t : size_t {};
struct nothrow_t {};
extern const nothrow_t nothrow;
const nothrow_t nothrow;

[[noreturn]] void terminate() noexcept { devicert::fail("device code called std::terminate()"); }

#define FERRY_THROWER(name) \
  [[noreturn]] void __throw_##name() { devicert::fail("device code would throw std::" #name); }
#define FERRY_THROWER_WITH_TEXT(name)                                 \
  [[noreturn]] void __throw_##name(const char* what) {                \
    devicert::fail("device code would throw std::" #name ": ", what); \
  }

FERRY_THROWER(bad_alloc)
FERRY_THROWER(bad_array_new_length)
FERRY_THROWER(bad_cast)
FERRY_THROWER(bad_function_call)
FERRY_THROWER_WITH_TEXT(domain_error)
FERRY_THROWER_WITH_TEXT(invalid_argument)
FERRY_THROWER_WITH_TEXT(length_error)
FERRY_THROWER_WITH_TEXT(logic_error)
FERRY_THROWER_WITH_TEXT(out_of_range)
FERRY_THROWER_WITH_TEXT(overflow_error)
FERRY_THROWER_WITH_TEXT(runtime_error)

// compiler/passes/gpu/libraries/lower_library_calls.cpp sends __throw_out_of_range_fmt here,
// without its format.
extern "C" [[noreturn]] void __ferry_throw_out_of_range() {
  __throw_out_of_range("an index lies past the end of its container");
}

[[noreturn]] void __glibcxx_assert_fail(const char* file, int line, const char* /*function*/,
                                        const char* condition) noexcept {
  devicert::failAt(file, line, "assertion '", condition, "' failed on the device");
}

}  // namespace std
// NOLINTEND(bugprone-std-namespace-modification)

#define FERRY_ALLOCATION_OPERATORS(New, Delete)                                                  \
  void* operator New(size_t bytes) { return devicert::allocateOrFail(bytes); }                   \
  void* operator New(size_t bytes, std::align_val_t alignment) {                                 \
    return devicert::allocateOrFail(bytes, size_t(alignment));                                   \
  }                                                                                              \
  void* operator New(size_t bytes, const std::nothrow_t&) noexcept {                             \
    return devicert::allocate(bytes);                                                            \
  }                                                                                              \
  void operator Delete(void* address) noexcept { devicert::release(address); }                   \
  void operator Delete(void* address, size_t) noexcept { devicert::release(address); }           \
  void operator Delete(void* address, const std::nothrow_t&) noexcept {                          \
    devicert::release(address);                                                                  \
  }                                                                                              \
  void operator Delete(void* address, std::align_val_t) noexcept { devicert::release(address); } \
  void operator Delete(void* address, size_t, std::align_val_t) noexcept {                       \
    devicert::release(address);                                                                  \
  }

FERRY_ALLOCATION_OPERATORS(new, delete)
FERRY_ALLOCATION_OPERATORS(new[], delete[])

// The guard of a function's static variable. The caller tests the first byte itself.
struct StaticGuard {
  uint32_t initialised;
  uint32_t lock;
};

extern "C" {

int32_t __cxa_guard_acquire(FERRY_GLOBAL StaticGuard* variable) {
  StaticGuard& guard = devicert::flat(*variable);
  devicert::lock(&guard.lock);
  if (guard.initialised == 0) return 1;
  devicert::unlock(&guard.lock);
  return 0;
}

void __cxa_guard_release(FERRY_GLOBAL StaticGuard* variable) {
  StaticGuard& guard = devicert::flat(*variable);
  devicert::fence<devicert::Order::Release, devicert::Scope::Device>();
  devicert::atomicStore<devicert::Scope::Device>(&guard.initialised, 1U);
  devicert::unlock(&guard.lock);
}

[[noreturn]] void __cxa_pure_virtual() {
  devicert::fail("device code called a pure virtual function");
}

}  // extern "C"
