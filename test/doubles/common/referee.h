// A double is stricter than the library that it stands for. Where the real one would return an
// error that only a bug in the caller can cause, or would do something undefined, it aborts.
#pragma once

#include <fmt/core.h>

#include <mutex>
#include <string>
#include <string_view>
#include <utility>

namespace ferry::doubles {

[[noreturn]] void violation(std::string_view rule);

template <typename... Args>
void require(bool holds, fmt::format_string<Args...> rule, Args&&... args) {
  if (!holds) violation(fmt::format(rule, std::forward<Args>(args)...));
}

// Guards all of a double's state.
std::mutex& stateMutex();

// One call into the library, with the state locked. DOUBLE_TRACE=1 prints each.
class Call {
 public:
  explicit Call(std::string_view function);

  // For a function that may fail. True for the Nth such call, since DOUBLE_FAIL became N.
  bool fails() const;

 private:
  std::unique_lock<std::mutex> lock_;
  std::string_view function_;
};

// Any later call breaks the contract. `when` says why, and must be a literal.
void forbidCalls(const char* when);

std::string textSetting(const char* name, std::string fallback);

}  // namespace ferry::doubles
