// Flang's translation drops `schedule`, `dist_schedule` and `nowait` for a device. On the host, it
// shares a `distribute parallel do` that has a schedule among only the teams or only the threads,
// and the others repeat it. So the clauses leave the loop, and travel in a mark before it: see
// ../../schedule_mark.h.
//
// A device's own order is the fastest. It is kept where the program cannot tell which thread ran an
// iteration.
#include "abi/schedule.h"
#include "compiler/flang/fir/loops/nests.h"
#include "compiler/flang/fir/loops/scalar_flow.h"
#include "compiler/flang/fir/passes.h"
#include "compiler/flang/schedule_mark.h"

namespace ferry::flang {
namespace {

int64_t scheduleOf(omp::WsloopOp loop) {
  if (!loop || !loop.getScheduleKind()) return kNoSchedule;
  int64_t ordered = loop.getOrdered() == 0 ? abi::kOrderedOffset : 0;
  switch (*loop.getScheduleKind()) {
    case omp::ClauseScheduleKind::Static:
      return ordered + (loop.getScheduleChunk() ? abi::kStaticChunked : abi::kStatic);
    case omp::ClauseScheduleKind::Dynamic: return ordered + abi::kDynamic;
    case omp::ClauseScheduleKind::Guided: return ordered + abi::kGuided;
    case omp::ClauseScheduleKind::Runtime: return ordered + abi::kRuntime;
    default: return kNoSchedule;
  }
}

int64_t scheduleOf(omp::DistributeOp loop) {
  if (!loop || !loop.getDistScheduleStatic()) return kNoSchedule;
  return loop.getDistScheduleChunkSize() ? abi::kDistributeChunked : abi::kDistribute;
}

// Whether a thread's own variable may carry something from one of its iterations to the next.
bool carriesValues(Operation* construct, omp::LoopNestOp nest, Unit& unit) {
  return llvm::any_of(privatesOf(construct), [&](const Private& variable) {
    if (!variable.isFirstprivate(unit)) return false;
    hlfir::DeclareOp copy = declarationOn(variable.copy);
    return !copy || llvm::any_of(ScalarFlow(copy, unit).accessesIn(nest.getRegion()),
                                 [](const Access& access) { return access.mayWrite(); });
  });
}

bool mayTellThreadsApart(omp::LoopNestOp nest, Unit& unit) {
  std::vector<Operation*> constructs = constructsOf(nest);
  Operation* team = constructs.front()->getParentOp();
  if (!isa<omp::ParallelOp, omp::TeamsOp>(team)) return true;
  for (Operation* op : nested(team))
    if (!nest->isAncestor(op) && !llvm::is_contained(constructs, op) &&
        isa<omp::LoopNestOp, hlfir::AssignOp, fir::CallOp>(op))
      return true;
  constructs.push_back(team);
  for (Operation* construct : constructs)
    if (carriesValues(construct, nest, unit)) return true;
  return reaches(nest, unit, [&](Operation* op) {
    auto call = dyn_cast<fir::CallOp>(op);
    return callsUnknownCode(op, unit) || (call && calleeName(call).starts_with("omp_")) ||
           isa<omp::AtomicCaptureOp, omp::AtomicReadOp, omp::CriticalOp>(op);
  });
}

void mark(omp::LoopNestOp nest, Unit& unit) {
  auto threads = wrapperOf<omp::WsloopOp>(nest);
  auto teams = wrapperOf<omp::DistributeOp>(nest);
  if (unit.onHost() && !(threads && teams)) return;
  int64_t thread_schedule = scheduleOf(threads), team_schedule = scheduleOf(teams);
  bool has_schedule = thread_schedule != kNoSchedule || team_schedule != kNoSchedule;
  if (has_schedule && !unit.onHost() && !mayTellThreadsApart(nest, unit)) {
    thread_schedule = team_schedule = kNoSchedule;
    has_schedule = false;
  }
  bool has_nowait = threads && !teams && threads.getNowait();
  if (has_schedule || has_nowait) {
    Builder builder(teams ? teams.getOperation() : threads.getOperation());
    auto chunk = [&](Value size) {
      return size ? builder.convert(size, builder.getI64Type()) : builder.integer(1, 64);
    };
    builder.call(
        unit, std::string(kScheduleMark),
        {builder.integer(thread_schedule, 64),
         chunk(threads ? threads.getScheduleChunk() : Value()), builder.integer(team_schedule, 64),
         chunk(teams ? teams.getDistScheduleChunkSize() : Value()),
         builder.integer(has_nowait, 64)});
  }
  if (teams) {
    teams.getDistScheduleChunkSizeMutable().clear();
    teams.setDistScheduleStatic(false);
  }
  if (threads) {
    threads.getScheduleChunkMutable().clear();
    threads.removeScheduleKindAttr();
    threads.removeScheduleModAttr();
    threads.setScheduleSimd(false);
  }
}

}  // namespace

void markSchedules(Unit& unit) {
  for (omp::LoopNestOp nest : nested<omp::LoopNestOp>(unit.module)) mark(nest, unit);
}

}  // namespace ferry::flang
