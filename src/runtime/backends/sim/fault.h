#pragma once

#include <cstdint>

#include "abi/simulator.h"
#include "support/error.h"

namespace ferry::backends::sim {

struct Grid;

// Why a kernel was stopped. It is plain data, since a signal handler may have to make one.
struct Fault {
  enum class Kind {
    // A bad access, of `count` bytes at `address`.
    NullPointer,
    HostPointer,
    InvalidAddress,
    FreedMemory,
    PastAllocation,
    OtherDevice,
    OtherTeam,
    OtherStack,
    PastShared,
    PastLocal,
    Misaligned,
    // Threads that cannot go on. `count` of them wait at the site.
    BarrierAfterExit,
    BarrierDeadlock,
    DivergentBarrier,
    WarpDeadlock,
    // `count` is the seconds waited.
    EndlessWait,
    NoSuchBarrier,
    StackOverflow,
    Trap,
    Unreachable,
    DivisionByZero,
  };

  Kind kind;
  const abi::sim::Site* site = nullptr;  // null where only the kernel is known
  uint32_t team = 0;
  uint32_t thread = 0;
  uint64_t count = 0;
  const void* address = nullptr;
  abi::sim::Access access = abi::sim::Access::Read;
};

Error describe(const Fault& fault, const Grid& grid);

}  // namespace ferry::backends::sim
