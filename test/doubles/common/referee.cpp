#include "doubles/common/referee.h"

#include <cstdio>
#include <cstdlib>

#include <unistd.h>
#include <atomic>
#include "support/text.h"

namespace ferry::doubles {

namespace {

constinit std::atomic<const char*> forbidden = nullptr;

}  // namespace

void forbidCalls(const char* when) { forbidden = when; }

void violation(std::string_view rule) {
  fmt::print(stderr, "double: contract broken: {}\n", rule);
  std::abort();
}

std::mutex& stateMutex() {
  static auto* mutex = new std::mutex;
  return *mutex;
}

Call::Call(std::string_view function) : lock_(stateMutex()), function_(function) {
  static const bool trace = booleanSetting("DOUBLE_TRACE").value_or(false);
  if (trace) fmt::print(stderr, "double: {}\n", function);
  static const pid_t first_caller = getpid();
  require(getpid() == first_caller, "{} in a forked child", function);
  if (const char* when = forbidden) violation(fmt::format("{} {}", function, when));
}

bool Call::fails() const {
  static int64_t armed = 0, calls_left = 0;
  if (int64_t wanted = integerSetting("DOUBLE_FAIL").value_or(0); wanted != armed)
    armed = calls_left = wanted;
  if (--calls_left != 0) return false;
  fmt::print(stderr, "double: failing {}\n", function_);
  return true;
}

std::string textSetting(const char* name, std::string fallback) {
  return setting(name).value_or(std::move(fallback));
}

}  // namespace ferry::doubles
