#include "runtime/backends/sim/fault.h"

#include "runtime/backends/sim/gpu.h"
#include "support/text.h"

namespace ferry::backends::sim {
namespace {

using Kind = Fault::Kind;

std::string accessText(const Fault& fault) {
  if (fault.access == abi::sim::Access::Call) return fmt::format("a call to {}", fault.address);
  if (fault.count == 0) return fmt::format("an access at {}", fault.address);
  return fmt::format("a {} of {} bytes at {}",
                     fault.access == abi::sim::Access::Write ? "write" : "read", fault.count,
                     fault.address);
}

struct Explanation {
  std::string cause;
  std::string way_out;
};

Explanation explainAccess(const Fault& fault, const Grid& grid) {
  auto explanation = [&](std::string_view title, std::string way_out) {
    return Explanation{fmt::format("{}: {}", title, accessText(fault)), std::move(way_out)};
  };
  bool is_call = fault.access == abi::sim::Access::Call;
  switch (fault.kind) {
    case Kind::NullPointer:
      return explanation("null pointer dereferenced",
                         "check that its data is allocated and mapped");
    case Kind::HostPointer:
      return explanation("host pointer dereferenced",
                         is_call ? "mark the function 'declare target indirect'"
                                 : "map the data that it points to, or use 'requires "
                                   "unified_shared_memory'");
    case Kind::FreedMemory:
      return explanation("freed device memory used", "keep it allocated until the kernel ends");
    case Kind::PastAllocation:
      return explanation("access past the end of a device allocation",
                         "check the index, and the length in the map clause");
    case Kind::OtherDevice:
      return explanation("another device's memory used", "map or copy the data to this device");
    case Kind::OtherTeam:
      return explanation("another team's shared or private memory used",
                         "teams can share only mapped or allocated memory");
    case Kind::OtherStack:
      return explanation("another thread's private memory used",
                         "a GPU thread's stack is its own; share mapped or team-shared memory");
    case Kind::PastShared:
      return explanation("access outside the team's shared memory", "check the index");
    case Kind::PastLocal:
      return explanation("access far outside a variable of the team or thread", "check the index");
    case Kind::Misaligned:
      return explanation(
          "misaligned address",
          fmt::format("the {} needs each value aligned to its type", grid.gpu.model.product));
    default:
      return explanation("invalid address",
                         "it is not mapped, or is read-only; check the pointer and the index");
  }
}

Explanation explain(const Fault& fault, const Grid& grid) {
  constexpr char kSameBarriers[] = "every thread of the team must reach the same barriers";
  auto deadlock = [&](std::string_view others) {
    return fmt::format("barrier deadlock: {} of the team's {} threads wait here, and {}",
                       fault.count, grid.shape.threads, others);
  };
  switch (fault.kind) {
    case Kind::BarrierAfterExit: return {deadlock("others have left the kernel"), kSameBarriers};
    case Kind::BarrierDeadlock: return {deadlock("the others never come"), kSameBarriers};
    case Kind::DivergentBarrier:
      return {deadlock("others of the same wave wait at another barrier"), kSameBarriers};
    case Kind::WarpDeadlock:
      return {"deadlock: a warp operation waits for lanes that never come",
              "every lane in its mask must reach it"};
    case Kind::EndlessWait:
      return {
          fmt::format("deadlock: an endless wait, in which no thread has made progress for {} s",
                      fault.count),
          "check who should end it, or set FERRY_SIM_TIMEOUT to wait longer"};
    case Kind::NoSuchBarrier: return {"no such barrier", "barriers are numbered from 0 to 15"};
    case Kind::StackOverflow:
      return {fmt::format("stack overflow: a thread has {} at most",
                          byteSize(grid.gpu.model.stack_bytes)),
              "recurse less deeply, or move large local arrays into mapped memory"};
    case Kind::Trap: return {"the kernel trapped", "an assertion failed, or it called abort"};
    case Kind::Unreachable:
      return {"the kernel reached code that the compiler had ruled out",
              "look for undefined behaviour, such as a null pointer or a missing return"};
    case Kind::DivisionByZero:
      return {"integer division by zero, or overflow", "a GPU would go on with a wrong value"};
    default: return explainAccess(fault, grid);
  }
}

}  // namespace

Error describe(const Fault& fault, const Grid& grid) {
  SourceLocation kernel{grid.kernel.file, grid.kernel.line};
  SourceLocation where = kernel;
  if (fault.site && *fault.site->file)
    where = {fault.site->file, fault.site->line, fault.site->column};
  auto [cause, way_out] = explain(fault, grid);
  return Error(fmt::format("{} (thread {} of team {}, in the kernel at {}, on sim:{}); {}", cause,
                           fault.thread, fault.team, kernel.text(), grid.gpu.model.name, way_out),
               where);
}

}  // namespace ferry::backends::sim
