// The one stream of events that feeds traces, the profiler, OMPT and the checker. The runtime
// emits it; with no listener, each place that would emit costs one predictable branch.
//
// Listeners are called on the thread that does the work, by several threads at once, possibly
// with a mapping table locked: they must not call back into the runtime. Everything that an event
// points to is valid only during the call.
//
// Listening adds no wait. A copy or a launch "begins" when it is queued, and is "done" when the
// runtime next waits for that queue, which for a `nowait` region may be after directiveDone. Copies
// are reported one by one, as the clauses asked for them; those that cross together share the time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/hal/hal.h"

namespace ferry::events {

// The front ends' own strings, which stay where they are while their program or library is loaded.
// They are split only on demand, so that a listener can use the address as a key.
struct Place {
  const char* encoded = nullptr;  // ";FILE;FUNCTION;LINE;COLUMN;;"

  std::string_view file() const;  // empty when unknown
  std::string_view function() const;
  uint32_t line() const;
  uint32_t column() const;
};

struct Variable {
  const char* encoded = nullptr;  // ";EXPRESSION;FILE;LINE;COLUMN;;", placed at the declaration

  std::string_view expression() const;  // "x[0:n]"; empty when unknown
  std::string_view name() const;        // "x"
};

// One list item of a directive, as the front end passed it.
struct Clause {
  Variable variable;
  void* base = nullptr;
  void* begin = nullptr;
  int64_t bytes = 0;
  uint64_t type = 0;  // the front end's map-type bits
};

enum class DirectiveKind { Target, EnterData, ExitData, Update, Routine };

// `target data` arrives as an EnterData and an ExitData. A Routine is a call such as
// omp_target_memcpy, which has no place and no clauses.
struct Directive {
  DirectiveKind kind = DirectiveKind::Target;
  uint64_t id = 0;  // unique in the process, from 1
  int device = 0;
  bool nowait = false;
  Place place;
  const void* return_address = nullptr;  // in the user's code
  std::span<const Clause> clauses;
  const abi::KernelInfo* kernel = nullptr;  // of a Target
  uint32_t queue = 0;                       // numbered from 0 on each device
  bool stepwise = false;                    // each copy or launch is done before the next begins
};

enum class MappingChange {
  Created,
  Found,     // present, with counts unchanged
  Counted,   // present, and a count went up
  Released,  // a count went down; Removed follows when both reach zero
  Removed,
  Absent,  // looked up, with no counterpart on the device
};

inline constexpr uint64_t kInfiniteCount = UINT64_MAX;

struct Mapping {
  Variable variable;
  void* host = nullptr;
  void* device = nullptr;  // equal to `host` where no copy is made
  size_t bytes = 0;
  uint64_t count = 0;  // after the change
  uint64_t hold_count = 0;
};

struct Allocation {
  Variable variable;
  void* host = nullptr;  // null for omp_target_alloc and its kin
  void* device = nullptr;
  size_t bytes = 0;
  hal::MemoryKind kind = hal::MemoryKind::Device;
};

// Why bytes move: only Data is the user's. The source of the others may be gone when they are done.
enum class CopyPurpose { Data, AttachPointer, Firstprivate };

struct Copy {
  Variable variable;
  void* to = nullptr;
  const void* from = nullptr;
  size_t bytes = 0;
  hal::Direction direction = hal::Direction::HostToDevice;
  CopyPurpose purpose = CopyPurpose::Data;
  int source_device = -1;  // of a DeviceToDevice copy; the directive has the other
  uint64_t id = 0;         // unique among the copies and launches of the process
  hal::Interval time{};    // set when done
  // Of a strided section, `bytes` is the sum of equal rows, which are `pitch` apart on both sides.
  size_t rows = 1;
  ptrdiff_t pitch = 0;

  Copy row(size_t index) const {
    Copy part = *this;
    part.to = static_cast<char*>(to) + static_cast<ptrdiff_t>(index) * pitch;
    part.from = static_cast<const char*>(from) + static_cast<ptrdiff_t>(index) * pitch;
    part.bytes /= rows;
    part.rows = 1;
    return part;
  }
};

struct Fill {
  void* device = nullptr;
  size_t bytes = 0;
};

struct Launch {
  const abi::KernelInfo* kernel = nullptr;
  hal::LaunchRequest request;
  hal::LaunchShape shape;
  std::span<const uint64_t> arguments;  // empty when done
  uint64_t id = 0;                      // as for a Copy
  hal::Interval time{};                 // set when done
  uint64_t migrated_pages = 0;          // set when done
};

class Listener {
 public:
  virtual ~Listener() = default;

  // Asked as each directive begins. True makes it Directive::stepwise, and has every clause mapped
  // as written, with none of the short cuts that the table never hears of.
  virtual bool wantsSteps(int /*device*/) { return false; }

  virtual void deviceStarted(int /*device*/, const hal::DeviceInfo& /*info*/) {}
  virtual void deviceStopped(int /*device*/) {}
  virtual void imageLoaded(int /*device*/, const abi::Image& /*image*/, hal::Module& /*module*/) {}
  virtual void imageUnloaded(int /*device*/, const abi::Image& /*image*/) {}

  virtual void directiveBegins(const Directive& /*directive*/) {}
  virtual void directiveDone(const Directive& /*directive*/) {}
  // Sent before the error is printed and the program ends.
  virtual void directiveFailed(const Directive& /*directive*/) {}

  virtual void mappingChanged(const Directive& /*directive*/, const Mapping& /*mapping*/,
                              MappingChange /*change*/) {}
  virtual void allocated(const Directive& /*directive*/, const Allocation& /*allocation*/) {}
  virtual void freed(const Directive& /*directive*/, const Allocation& /*allocation*/) {}
  virtual void copyBegins(const Directive& /*directive*/, const Copy& /*copy*/) {}
  virtual void copyDone(const Directive& /*directive*/, const Copy& /*copy*/) {}
  virtual void filled(const Directive& /*directive*/, const Fill& /*fill*/) {}
  virtual void launchBegins(const Directive& /*directive*/, const Launch& /*launch*/) {}
  virtual void launchDone(const Directive& /*directive*/, const Launch& /*launch*/) {}

  // The last event of the process.
  virtual void programEnds() {}
};

}  // namespace ferry::events
