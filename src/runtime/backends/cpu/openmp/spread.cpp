// Regions that are only a loop (see abi::CpuPiece): how many pieces, on how many cores.
#include <algorithm>

#include "abi/cpu_runtime.h"
#include "runtime/backends/common/processor.h"
#include "runtime/backends/cpu/machine.h"
#include "runtime/backends/cpu/openmp/entry_points.h"
#include "runtime/backends/cpu/openmp/team.h"
#include "runtime/backends/cpu/thread_pool.h"

namespace ferry::backends::cpu {
namespace {

// In instructions before vectorisation. Handing work to another core costs about as much.
constexpr uint64_t kWorkWorthAThread = 40'000;
constexpr uint64_t kWorkWorthAPiece = 16 * kWorkWorthAThread;
constexpr uint64_t kMostPiecesAThread = 16;
// Pieces begin at multiples of this where they are long enough, to fill vectors and cache lines.
constexpr uint64_t kGrain = 64;

// Pieces combine their partial results in order, so a reduction gives the same bits in every run.
struct Piece : abi::CpuPiece {
  Watched* pieces_done = nullptr;  // null where there is no order to keep
  uint32_t index = 0;
};

uint64_t saturatingProduct(uint64_t one, uint64_t other) {
  uint64_t product = 0;
  return __builtin_mul_overflow(one, other, &product) ? UINT64_MAX : product;
}

Range rangeOfPiece(uint64_t trips, uint32_t pieces, uint32_t index) {
  if (trips / pieces < 8 * kGrain) return evenShare(trips, pieces, index);
  Range grains = evenShare(trips / kGrain, pieces, index);
  return {grains.begin * kGrain, index + 1 == pieces ? trips : grains.end * kGrain};
}

void runPiece(const abi::CpuLoop& loop, void* captures, const Piece& piece) {
  loop.run(captures, &piece);
  if (piece.streaming) orderStreamingStores();
}

// More pieces than threads even out the load, while each is long enough to fill the vector lanes.
uint64_t piecesPerThread(const abi::CpuLoop& loop, uint64_t trips, uint64_t work) {
  uint64_t worthwhile = work / kWorkWorthAPiece;
  if (!(loop.flags & abi::kCpuLoopUneven)) worthwhile = std::min(worthwhile, trips / kGrain);
  return std::clamp<uint64_t>(worthwhile, 1, kMostPiecesAThread);
}

void spread(const abi::CpuLoop& loop, void* captures, uint64_t trips, uint32_t cores,
            bool independent) {
  if (trips == 0) return;
  // An iteration of unknown cost may be heavy, however few there are.
  uint64_t work = loop.cost == 0 ? UINT64_MAX : saturatingProduct(trips, loop.cost);
  uint64_t width = std::min({uint64_t{cores}, trips, work / kWorkWorthAThread});
  bool streaming = saturatingProduct(trips, loop.written_bytes) > machine().cache_bytes / 2;
  if (width <= 1) {
    Piece whole{{0, trips, independent, streaming}};
    return runPiece(loop, captures, whole);
  }
  bool in_order = (loop.flags & abi::kCpuLoopReduces) && !(loop.flags & abi::kCpuLoopUneven);
  uint64_t each = piecesPerThread(loop, trips / width, work / width);
  auto pieces = static_cast<uint32_t>(std::min(trips, in_order ? width : width * each));
  Watched pieces_done;
  shareOut(pieces, width, [&](uint32_t index) {
    Range range = rangeOfPiece(trips, pieces, index);
    Piece piece{
        {range.begin, range.end, independent, streaming}, in_order ? &pieces_done : nullptr, index};
    runPiece(loop, captures, piece);
    if (!in_order) return;
    pieces_done.waitUntil([&] { return pieces_done.load() == index; });
    pieces_done.bump();
  });
}

// Returns 0 when it leaves the loop to the caller.
int32_t spreadTeams(const abi::CpuLoop* loop, void* captures, uint64_t trips, int32_t num_teams,
                    int32_t thread_limit) {
  const Group& group = currentThread().team.group;
  bool one_team = (num_teams > 0 ? num_teams : group.teams_wanted) == 1;
  bool one_thread = (thread_limit > 0 ? thread_limit : group.thread_limit) == 1;
  if ((loop->flags & abi::kCpuLoopMayDecline) && (one_team || 2 * trips <= group.cores)) return 0;
  bool serial = one_team && (one_thread || !(loop->flags & abi::kCpuLoopCombined));
  bool inner_serial = one_thread && (loop->flags & abi::kCpuLoopHasParallel);
  spread(*loop, captures, trips, serial ? 1 : group.cores, !serial && !inner_serial);
  return 1;
}

void spreadParallel(const abi::CpuLoop* loop, void* captures, uint64_t trips, int32_t num_threads) {
  const Thread& thread = currentThread();
  const Group& group = thread.team.group;
  const TaskSettings& own = thread.task->settings;
  bool serial = (num_threads > 0 ? num_threads : own.threads) == 1 || group.thread_limit == 1 ||
                thread.team.active_level >= own.max_active_levels;
  spread(*loop, captures, trips, std::min(threadsWanted(thread, num_threads), group.cores),
         !serial);
}

void awaitTurn(const abi::CpuPiece* base) {
  const auto& piece = *static_cast<const Piece*>(base);
  if (piece.pieces_done)
    piece.pieces_done->waitUntil([&] { return piece.pieces_done->load() == piece.index; });
}

}  // namespace

EntryPoints spreadEntryPoints() {
  return {{"__ferry_spread_teams", spreadTeams},
          {"__ferry_spread_parallel", spreadParallel},
          {"__ferry_await_turn", awaitTurn}};
}

}  // namespace ferry::backends::cpu
