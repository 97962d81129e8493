#include "runtime/checker/memory/host_objects.h"

#include <pthread.h>

#include <map>
#include <mutex>
#include <utility>
#include <vector>

#include "runtime/checker/memory/coherence.h"
#include "runtime/checker/memory/range_map.h"

namespace ferry::checker {
namespace {

// Every free() of the process comes here, the checker's own included, so this table is a plain one
// that a thread can tell it is inside of.
class Objects {
 public:
  void add(const HostObject& object) {
    Guard guard(*this);
    if (!guard.entered) return;
    // A program's own operator delete need not call free.
    objects_.erase(objects_.lower_bound(object.range.begin),
                   objects_.lower_bound(object.range.end()));
    objects_[object.range.begin] = object;
    generation_++;
  }

  std::optional<HostObject> remove(Address begin) {
    Guard guard(*this);
    if (!guard.entered) return std::nullopt;
    auto node = objects_.extract(begin);
    if (!node) return std::nullopt;
    generation_++;
    return node.mapped();
  }

  // Where there is none, the gap around the address, with no site.
  HostObject at(Address address) {
    thread_local std::array<std::pair<HostObject, uint64_t>, 8> remembered{};
    thread_local unsigned next = 0;
    uint64_t generation = generation_.load(std::memory_order_acquire);
    for (const auto& [object, when] : remembered)
      if (object.range.contains(address) && when == generation) return object;
    return (remembered[next++ % remembered.size()] = {search(address), generation}).first;
  }

 private:
  struct Guard {
    explicit Guard(Objects& objects) : mutex(objects.mutex_) {
      if (entered) mutex.lock();
    }
    ~Guard() {
      if (entered) mutex.unlock(), inside = false;
    }
    static inline constinit thread_local bool inside = false;
    ForkSafe<>& mutex;
    bool entered = !std::exchange(inside, true);
  };

  HostObject search(Address address) {
    Guard guard(*this);
    auto after = objects_.upper_bound(address);
    HostObject before = after == objects_.begin() ? HostObject() : std::prev(after)->second;
    if (before.range.contains(address)) return before;
    Address end = after == objects_.end() ? UINTPTR_MAX : after->first;
    return {{before.range.end(), end - before.range.end()}};
  }

  ForkSafe<> mutex_;
  std::map<Address, HostObject> objects_;
  std::atomic<uint64_t> generation_ = 1;
};

Objects& objects() { return lasting<Objects>(); }

// free() is called before that table can be made.
constinit std::atomic<bool> has_heap_blocks = false;

struct Stack {
  Range range;
  std::vector<HostObject> locals;
};

RangeMap<Stack>& stacks() { return lasting<RangeMap<Stack>>(); }

constinit thread_local Stack* own_stack = nullptr;

void endStack(void* /*value*/) { stacks().erase(std::exchange(own_stack, nullptr)->range); }

[[gnu::noinline]] void startStack() {
  static const pthread_key_t key = [] {
    pthread_key_t made;
    pthread_key_create(&made, endStack);
    return made;
  }();
  auto stack = std::make_shared<Stack>();
  pthread_attr_t attributes;
  void* lowest = nullptr;
  if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &stack->range.bytes);
    pthread_attr_destroy(&attributes);
  }
  // With no limit, the main thread's stack is said to reach down to whatever lies below it.
  constexpr size_t kDeepest = size_t{16} << 30;
  size_t bytes = std::clamp<size_t>(stack->range.bytes, 1, kDeepest);
  stack->range = {addressOf(lowest) + stack->range.bytes - bytes, bytes};
  stacks().assign(stack->range, stack);
  pthread_setspecific(key, own_stack = stack.get());
}

}  // namespace

void addGlobal(const HostObject& global) {
  // Files may give a common block different sizes, and the linker takes the largest.
  HostObject known = objects().at(global.range.begin);
  if (!known.site || known.range.end() < global.range.end()) objects().add(global);
}

void addHeapBlock(const HostObject& block) {
  if (block.range.begin == 0) return;
  forgetHostMemory(block.range);
  objects().add(block);
  has_heap_blocks = true;
}

void removeHeapBlock(void* block) {
  if (!block || !has_heap_blocks.load(std::memory_order_relaxed)) return;
  if (std::optional<HostObject> removed = objects().remove(addressOf(block)))
    forgetHostMemory(removed->range);
}

size_t enterFrame() {
  if (!own_stack) [[unlikely]]
    startStack();
  return own_stack->locals.size();
}

void addLocal(const HostObject& local) {
  std::vector<HostObject>& locals = own_stack->locals;
  // An array that is made anew in each trip of a loop lies on top of the last.
  while (!locals.empty() && locals.back().site == local.site &&
         locals.back().range.within(local.range).bytes > 0)
    locals.pop_back();
  forgetHostMemory(local.range);
  locals.push_back(local);
}

// This also drops what an exception or a longjmp left behind.
void leaveFrame(size_t mark) {
  for (std::vector<HostObject>& locals = own_stack->locals; locals.size() > mark; locals.pop_back())
    forgetHostMemory(locals.back().range);
}

std::optional<HostObject> hostObjectAt(Address address) {
  if (own_stack && own_stack->range.contains(address))
    for (auto local = own_stack->locals.rbegin(); local != own_stack->locals.rend(); ++local)
      if (local->range.contains(address)) return *local;
  HostObject object = objects().at(address);
  return object.site ? std::optional(object) : std::nullopt;
}

bool isHostMemory(Address address, Address launcher_frame) {
  if (objects().at(address).site) return true;
  const Stack* stack = stacks().find(address);
  return stack && (address > launcher_frame || !stack->range.contains(launcher_frame));
}

}  // namespace ferry::checker
