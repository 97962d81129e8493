// What code built with -fsanitize=offload shares with the checker's library. The calls that it
// makes are in runtime/checker/hooks.cpp. Users keep such code, so a change here needs a new
// version.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace ferry::abi::check {

inline constexpr uint32_t kVersion = 2;
inline constexpr char kHookPrefix[] = "__ferry_check_";

// How a statement such as `x += y` combines a variable's old value with another.
enum class Update : uint32_t { None, Add, Multiply, And, Or, Xor, Max, Min };

// A place in the source where memory is accessed or allocated.
struct Site {
  static constexpr uint32_t kWrites = 1;
  static constexpr uint32_t kAtomic = 2;
  static constexpr uint32_t kBulk = 4;     // copies bytes without using them, padding included
  static constexpr uint32_t kPointer = 8;  // the value is one
  static constexpr unsigned kUpdateShift = 4;
  // The bits from here up count an image's sites. The lowest eight tell one from those near it.
  static constexpr unsigned kCountShift = 8;
  static constexpr uint32_t kNumber = 0xff << kCountShift;

  const char* file;
  const char* function;
  const char* variable;  // empty when unknown
  uint32_t line;
  uint32_t column;
  uint32_t flags;

  bool writes() const { return (flags & kWrites) != 0; }
  Update update() const { return static_cast<Update>(flags >> kUpdateShift & 7); }
};

struct GlobalVariable {
  const void* address;
  uint64_t bytes;
  const Site* site;
};

// Every byte of memory has a byte of shadow. An access for which these bits are as they should be
// needs no call; the other bits are the library's own.
inline constexpr uint8_t kHostReadCalls = 1;
inline constexpr uint8_t kHostWriteCalls = 2;
inline constexpr uint8_t kDeviceMayRead = 4;
inline constexpr uint8_t kDeviceMayWrite = 8;

inline constexpr unsigned kChunkShift = 16;
inline constexpr uint64_t kChunkBytes = uint64_t{1} << kChunkShift;
inline constexpr uint64_t kChunkCount = uint64_t{1} << (48 - kChunkShift);

// An entry of the table below this is the state of its whole chunk, and also the number of a
// chunk that is filled with that state. Any other is a chunk's number times this.
inline constexpr uint32_t kUniformEntries = 256;

inline constexpr uint32_t chunkOf(uint32_t entry) {
  return entry < kUniformEntries ? entry : entry / kUniformEntries;
}

// The variable __ferry_check_state. The shadow of address A is at
// chunks + chunkOf(table[A / kChunkBytes % kChunkCount]) * kChunkBytes + A % kChunkBytes.
struct State {
  uint32_t* table;
  uint8_t* chunks;
  uint32_t host_always_calls;  // while this is not zero
  uint32_t checks_races;
};

// A host thread takes turns at many simulated ones, so each call from a kernel says which it is:
// its team's number shifted by this much, plus its thread's. On cpu that is always 0.
inline constexpr unsigned kLaneBits = 10;

// How a thread of a kernel moves through OpenMP's constructs. A and B are the step's two operands.
enum class Step : uint32_t {
  TeamBegins,         // A: team number; B: kAsksForTeam and kAsksForThread
  TeamIteration,      // A: iteration of `distribute`
  ThreadIteration,    // A: iteration of a worksharing loop; B: tells the loop from others
  CombinedIteration,  // the same for a loop that is both
  TeamLoopEnds,
  ThreadLoopEnds,
  LimitThreads,  // A: what the next parallel region asks for
  Fork,          // A: on cpu, the thread's number plus one
  Join,
  // A: team number, plus on cpu 2^32 times one more than its number in the outermost region.
  // B: thread number, plus the nesting level times 2^32
  ThreadBegins,
  ThreadEnds,
  Barrier,
  Lock,     // once it has it. A: its address; 0 if unknown, and then the step may come before
  Unlock,   // while it still has it. A: the same
  Acquire,  // may be ordered after another thread, in a way that the checker does not follow
  Suspend,  // code that the OpenMP runtime orders, as in reductions
  Resume,
  TeamVariable,    // A: address; B: bytes. A local that the threads of a team share
  KernelVariable,  // the same, shared by all teams
  VariableEnds,
  Spawn,          // A: the task; B: the flags below
  Depends,        // of the task just spawned. A: a list of the front ends'; B: its length
  TaskBegins,     // A: the task
  TaskIteration,  // A: iteration of a taskloop
  TaskEnds,
  WaitedForChildren,
  WaitedForDependences,  // as for Depends
  TaskgroupBegins,
  TaskgroupEnded,
};

inline constexpr uint64_t kTaskRunsAtOnce = 1;
inline constexpr uint64_t kTaskIsFinal = 2;  // as in the front ends' flags
inline constexpr uint64_t kTaskIsLoop = 4;
inline constexpr uint64_t kTaskHasGrain = 8;  // a clause says which iterations go together
// Four bytes of padding in the front ends' task, which the checker numbers it in.
inline constexpr size_t kTaskNumberOffset = 20;

constexpr bool isIteration(Step step) {
  return step == Step::TeamIteration || step == Step::ThreadIteration ||
         step == Step::CombinedIteration;
}

// The kernel asks for its team's or thread's number, so its iterations may rightly share data.
inline constexpr uint64_t kAsksForTeam = 1;
inline constexpr uint64_t kAsksForThread = 2;

// Under the checker this much is left unused after each device allocation,
inline constexpr size_t guardBytes(size_t bytes) {
  return std::clamp<size_t>(bytes, 256, 64 << 10);
}
// and this much that was freed last is not reused.
inline constexpr size_t kQuarantineBytes = 64 << 20;

}  // namespace ferry::abi::check
