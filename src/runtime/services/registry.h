#pragma once

#include <pthread.h>

#include <mutex>
#include <vector>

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
  Registry() {
    auto unlock = [] { instance().mutex_.unlock(); };
    pthread_atfork([] { instance().mutex_.lock(); }, unlock, unlock);
  }

  static Registry& instance() {
    static auto* registry = new Registry;
    return *registry;
  }

  std::mutex mutex_;
  std::vector<T*> members_;
};

}  // namespace ferry::runtime::services
