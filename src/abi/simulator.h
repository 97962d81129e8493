// What a simulated image and the simulator expect of each other. The image is host code; where the
// GPU would read a special register it reads its Team, and where it would wait it calls a Hook.
#pragma once

#include <cstddef>
#include <cstdint>

namespace ferry::abi::sim {

// Fields and hooks are only ever added at the end. Any other change takes a new version.
inline constexpr uint32_t kVersion = 1;
inline constexpr char kVersionSymbol[] = "__ferry_sim_version";
inline constexpr char kHooksSymbol[] = "__ferry_sim_hooks";
// A Kernel is exported under its function's name and this suffix.
inline constexpr char kKernelSuffix[] = ".sim";

// A place in the source. `file` is empty where the IR had none.
struct Site {
  const char* file;
  uint32_t line;
  uint32_t column;
};

// Which addresses kernels may touch without asking, at one byte for every granule:
//
//   blank[leaf_offsets[(address >> kLeafShift) % kLeaves] + (address >> kGranuleShift) %
//   kLeafSize]
//
// is nonzero. A table of zeros therefore allows nothing.
struct AccessTable {
  static constexpr unsigned kGranuleShift = 8;
  static constexpr unsigned kLeafShift = 32;
  static constexpr size_t kLeafSize = size_t{1} << (kLeafShift - kGranuleShift);
  static constexpr size_t kLeaves = size_t{1} << (48 - kLeafShift);

  intptr_t leaf_offsets[kLeaves];
  uint8_t blank[kLeafSize];
};

// A team, as its running thread sees it.
struct Team {
  uint32_t thread;
  uint32_t threads;
  uint32_t index;
  uint32_t teams;
  const uint64_t* arguments;
  const AccessTable* access;
  // The team's stacks follow its shared memory, within 4 GiB of it.
  char* shared;
  char* dynamic_shared;
  uint64_t shared_bytes;
  char* stack_limit;  // the lowest stack pointer that this thread may have
  uint64_t stack_bytes;
  // Loops count this down, and call Hooks::preempt when it is spent.
  int64_t budget;
  // Where an atomic or volatile read last looked, which tells what a spinning thread waits for.
  const void* polled;
  // Set on the way into a loop that only waits, to tell a new wait from the same one.
  uint8_t progressed;
  // AMD's hidden kernel arguments (code object version 5) and AQL dispatch packet.
  alignas(16) uint8_t implicit_arguments[256];
  uint8_t dispatch_packet[64];
  // How many calls deep the thread is. Set before Hooks::converge, and before a call that leads
  // there.
  uint32_t call_depth;
};

struct Kernel {
  void (*run)(Team*);  // one thread
  // The extent of its variables in Team::shared, which may hold other kernels' too.
  uint64_t shared_extent;
};

// The last two are into a variable of the team or of the thread, whatever the address is.
enum class Access : uint32_t { Read, Write, Call, ReadLocal, WriteLocal };

enum class WarpOp : uint32_t {
  Sync,
  Shuffle,    // gives the value of the lane that `operand` names
  FirstLane,  // gives the value of the group's lowest lane
  Ballot,     // gives the lanes whose value is not zero
  Match,      // gives the lanes whose value is the caller's
};

enum class Stop : uint32_t { Exit, Trap, Unreachable, StackOverflow, DivisionByZero };

// The simulator fills these in when it loads the image.
struct Hooks {
  Team* (*team)();
  // For an access that the table does not allow. Returns if it is allowed after all. It saves
  // the registers, so that the usual path need not.
  __attribute__((preserve_most)) void (*access)(Team*, const Site*, const void* address,
                                                uint64_t bytes, uint32_t alignment, Access);
  // `count` is 0 for the whole team. Returns how many threads gave a nonzero `vote`.
  uint32_t (*barrier)(Team*, const Site*, uint32_t id, uint32_t count, uint32_t vote);
  // Counts towards a barrier without waiting for it.
  void (*arrive)(Team*, const Site*, uint32_t id, uint32_t count);
  // An operation among the lanes of `mask`.
  uint64_t (*exchange)(Team*, const Site*, WarpOp, uint64_t value, uint32_t operand, uint32_t mask);
  // An operation among the lanes that come here together. `order` numbers such places in the
  // order in which diverged lanes would reach them.
  uint64_t (*converge)(Team*, const Site*, WarpOp, uint64_t value, uint32_t operand,
                       uint32_t order);
  // Lets other threads run. `only_waits` says that nothing the loop computes can end it.
  void (*preempt)(Team*, const Site*, uint32_t only_waits);
  // Does not return.
  void (*stop)(Team*, const Site*, Stop);
  uint64_t (*nanoseconds)(Team*, const Site*);
};

}  // namespace ferry::abi::sim
