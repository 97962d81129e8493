// The copies and launches of one queue that listeners have seen begin, and have yet to see done.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <variant>
#include <vector>

#include "runtime/events/events.h"

namespace ferry::runtime {

class Journal {
 public:
  Journal(hal::Device& device, hal::Queue& queue) : device_(device), queue_(queue) {}

  // These announce what `enqueue` adds to the queue, and have it timed. For a stepwise directive
  // they also wait for it and report it.
  void addCopies(const events::Directive& directive, std::span<const events::Copy> copies,
                 const std::function<void()>& enqueue);
  void addLaunch(const events::Directive& directive, events::Launch launch,
                 const std::function<void()>& enqueue);

  bool empty() const { return entries_.empty(); }
  // Waits for the queue.
  void readTimes();
  // After that, and once what was fetched has reached the program's memory.
  void report();

 private:
  using Work = std::variant<events::Launch, size_t>;  // a launch, or so many of copies_
  struct Entry {
    const events::Directive* directive;
    Work work;
  };
  // A `nowait` region may return before its kernel is done.
  struct KeptDirective {
    events::Directive directive;
    std::vector<events::Clause> clauses;
  };

  void add(const events::Directive& directive, const Work& work);

  hal::Device& device_;
  hal::Queue& queue_;
  std::vector<Entry> entries_;
  std::vector<hal::Interval> times_;  // one for each entry
  std::vector<events::Copy> copies_;
  std::deque<KeptDirective> kept_;
  uint64_t last_end_ = 0;
};

}  // namespace ferry::runtime
