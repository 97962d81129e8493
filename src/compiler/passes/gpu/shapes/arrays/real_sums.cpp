// An order-free sum takes up to four atomic instructions, and is slowest when a whole warp adds to
// one element. So a thread keeps a copy of its own where that is cheap:
//
//   the index is the same for all threads       in registers or on the stack
//   the index varies, and the array is small    a column of shared memory
//   otherwise                                   none
#include "compiler/passes/gpu/shapes/arrays/real_sums.h"

#include <llvm/Transforms/Utils/LoopUtils.h>

#include "compiler/passes/common/loop_analyses.h"
#include "compiler/passes/gpu/shapes/arrays/sum_memory.h"

namespace ferry::passes {
namespace {

// The driver sets a stack aside for every thread that the GPU can hold.
constexpr uint64_t kLargestStackCopy = 8 << 10;
// Half of what a block can have.
constexpr uint64_t kRegistersForCopies = 128 << 10;

// A copy gets into registers only if the loops over its elements are unrolled.
void unrollLoopsOverElements(const ArrayUpdates& array) {
  constexpr uint64_t kMostInstructions = 4000;
  LoopAnalyses analyses(*array.start->getFunction());
  for (const Update& update : array.updates) {
    uint64_t repeats = 1;
    for (llvm::Loop* loop = analyses.loops.getLoopFor(update.store->getParent()); loop;
         loop = loop->getParentLoop()) {
      uint64_t size = 0;
      for (llvm::BasicBlock* block : loop->blocks()) size += block->size();
      repeats *= analyses.evolution.getSmallConstantTripCount(loop);
      if (loop->isLoopInvariant(update.address()) || repeats == 0 ||
          repeats * size > kMostInstructions ||
          llvm::hasUnrollTransformation(loop) != llvm::TM_Unspecified)
        break;
      llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.full", 1);
    }
  }
}

class Summer {
 public:
  Summer(const ArrayUpdates& array, abi::KernelInfo& info)
      : array_(array), kernel_(*array.start->getFunction()), builder_(array.start) {
    if (array.crosses_teams) totals_ = reserveSums(builder_, info, array.count());
  }

  void throughTable(uint32_t copies) {
    copies_ = copies;
    table_ = array_.addTable(array_.count() * copies * abi::kSumBytes);
    call("__ferry_teams_array_start_sums");
    array_.replaceUpdates(builder_, [&](llvm::Value* offset, llvm::Value* contribution) {
      call("__ferry_sums_add",
           {offset, builder_.CreateFPExt(contribution, builder_.getDoubleTy())});
    });
    call("__ferry_teams_array_finish_sums");
  }

  void throughStack(uint32_t warps) {
    throughCopy(stackSpace(kernel_, array_.bytes, alignment(), "copy"), 1, warps);
  }

  void throughColumns(uint32_t threads, uint32_t warps) {
    llvm::Value* columns = array_.addTable(array_.bytes * threads, "columns");
    throughCopy(builder_.CreateInBoundsGEP(array_.element, columns, threadInBlock(builder_)),
                threads, warps);
  }

  static uint64_t byWarpBytes(uint32_t warps) {
    return sizeof(double) * abi::kSummedAtOnce * warps;
  }

 private:
  llvm::Align alignment() const { return llvm::Align(array_.elementBytes()); }

  void call(llvm::StringRef name, llvm::ArrayRef<llvm::Value*> more = {}) {
    std::vector<llvm::Value*> arguments = {array_.original,
                                           builder_.getInt32(array_.elementBytes()),
                                           builder_.getInt64(array_.count()),
                                           totals_,
                                           table_,
                                           builder_.getInt32(copies_)};
    llvm::append_range(arguments, more);
    callRuntime(builder_, name, builder_.getVoidTy(), arguments);
  }

  // The copy's elements are `spacing` elements apart.
  void throughCopy(llvm::Value* copy, uint32_t spacing, uint32_t warps) {
    llvm::Value* stride = builder_.getInt32(spacing * array_.elementBytes());
    call("__ferry_teams_array_start_sums");
    callRuntime(builder_, "__ferry_teams_array_clear_copy", builder_.getVoidTy(),
                {copy, stride, builder_.getInt32(array_.elementBytes()),
                 builder_.getInt32(array_.count())});
    for (const Update& update : array_.updates) {
      builder_.SetInsertPoint(update.old);
      llvm::Value* address = builder_.CreateInBoundsPtrAdd(
          copy, builder_.CreateMul(update.offset(builder_), builder_.getInt64(spacing)));
      update.old->setOperand(llvm::LoadInst::getPointerOperandIndex(), address);
      update.old->setAlignment(alignment());
      update.store->setOperand(llvm::StoreInst::getPointerOperandIndex(), address);
      update.store->setAlignment(alignment());
    }
    builder_.SetInsertPoint(array_.end);
    call("__ferry_teams_array_add_copies",
         {copy, stride, array_.addTable(byWarpBytes(warps), "by_warp")});
    call("__ferry_teams_array_finish_sums");
  }

  const ArrayUpdates& array_;
  llvm::Function& kernel_;
  llvm::IRBuilder<> builder_;
  llvm::Value* totals_ = llvm::ConstantPointerNull::get(builder_.getPtrTy());
  llvm::Value* table_ = totals_;
  uint32_t copies_ = 0;
};

}  // namespace

std::string_view sumRealArray(const ArrayUpdates& array, bool may_copy, abi::KernelInfo& info,
                              const abi::Arch& arch) {
  uint32_t threads = info.max_threads != 0 ? info.max_threads : abi::kLargestBlock;
  uint32_t warps = llvm::divideCeil(threads, arch.lanes());
  uint64_t room = array.room();
  if (may_copy && !array.scattered && array.bytes <= kLargestStackCopy &&
      Summer::byWarpBytes(warps) <= room) {
    if (array.count() <= abi::kSummedAtOnce && array.bytes * threads <= kRegistersForCopies)
      unrollLoopsOverElements(array);
    Summer(array, info).throughStack(warps);
    return "each thread has one copy";
  }
  if (may_copy && array.bytes * threads + Summer::byWarpBytes(warps) <= room) {
    Summer(array, info).throughColumns(threads, warps);
    return "each thread has a column of shared memory";
  }
  uint32_t copies = abi::tableCopies(array.count(), array.roomForTable());
  if (copies == 0 && !array.crosses_teams) return {};
  Summer(array, info).throughTable(copies);
  return copies != 0 ? kOneTableForEachTeam : "all threads share one table";
}

}  // namespace ferry::passes
