#pragma once

#include <mutex>
#include <vector>
#include "support/fork_gate.h"

namespace ferry::runtime::services {

// The live objects of one type in the process. It is never destroyed: threads and exit handlers
// may still come to it.
template <typename T>
class Registry {
 public:
  static void add(T* member) {
    std::scoped_lock lock(instance().mutex_);
    instance().members_.push_back(member);
  }

  static void remove(T* member) {
    std::scoped_lock lock(instance().mutex_);
    std::erase(instance().members_, member);
  }

  // No member is removed meanwhile.
  template <typename Action>
  static void forEach(Action action) {
    std::scoped_lock lock(instance().mutex_);
    for (T* member : instance().members_) action(*member);
  }

 private:
  static Registry& instance() {
    static auto* registry = new Registry;
    return *registry;
  }

  ForkSafe<> mutex_;
  std::vector<T*> members_;
};

}  // namespace ferry::runtime::services
