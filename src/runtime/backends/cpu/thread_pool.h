// The worker threads of all cpu devices. They start when first needed and then stay. Any thread
// may hand them work at any time, a worker included, and always works alongside them.
#pragma once

#include <algorithm>
#include <cstdint>

namespace ferry::backends::cpu {

// A callable that takes an index. It does not own the callable.
class Work {
 public:
  template <typename Callable>
  Work(const Callable& callable)
      : callable_(&callable), call_([](const void* self, uint32_t index) {
          (*static_cast<const Callable*>(self))(index);
        }) {}

  void operator()(uint32_t index) const { call_(callable_, index); }

 private:
  const void* callable_;
  void (*call_)(const void*, uint32_t);
};

// Runs work(0) to work(count - 1) on at most `width` threads: the caller and idle workers. Each
// thread starts on a run of indices that is the same from call to call, and then helps the others.
// The caller never waits for a worker to wake. An index may wait for lower ones only.
void shareOut(uint32_t count, uint32_t width, Work work);

// Runs each index on a thread of its own, so that they may wait for each other. 0 is the caller's.
void runConcurrently(uint32_t count, Work work);

struct Range {
  uint64_t begin;
  uint64_t end;
};

// One of `parts` consecutive ranges that cover `total` and differ in size by at most one.
inline Range evenShare(uint64_t total, uint64_t parts, uint64_t index) {
  uint64_t size = total / parts, longer = total % parts;
  uint64_t begin = index * size + std::min(index, longer);
  return {begin, begin + size + (index < longer)};
}

}  // namespace ferry::backends::cpu
