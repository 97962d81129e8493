#include "compiler/passes/gpu/shapes/arrays/integer_tables.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "compiler/passes/gpu/shapes/strided_loops.h"

namespace ferry::passes {
namespace {

constexpr uint64_t kEntryBytes = 4;

// Whether an entry grows by at most one in an iteration, and so cannot outgrow 32 bits.
bool onlyCounts(const ArrayUpdates& array) {
  std::vector<StridedLoop> strided = StridedLoop::allIn(*array.start->getFunction());
  if (array.updates.size() != 1 || strided.size() != 1 || !strided[0].countFitsInt()) return false;
  const StridedLoop& loop = strided[0];
  const Update& update = array.updates.front();
  llvm::DominatorTree dominators(*loop.step->getFunction());
  llvm::LoopInfo loops(dominators);
  auto* amount = llvm::dyn_cast_or_null<llvm::ConstantInt>(update.onlyOperand());
  llvm::Loop* around = loops.getLoopFor(update.store->getParent());
  return amount && amount->isOne() && around && around->isOutermost() &&
         around == loops.getLoopFor(loop.step->getParent());
}

}  // namespace

std::string_view shareIntegerTable(const ArrayUpdates& array) {
  uint64_t entries = array.count() * kEntryBytes <= array.roomForTable() ? array.count() : 0;
  bool may_carry = !onlyCounts(array);

  llvm::IRBuilder<> builder(array.start);
  llvm::Value* table = array.addTable(entries * kEntryBytes);
  auto call = [&](llvm::StringRef name, llvm::ArrayRef<llvm::Value*> more = {}) {
    std::vector<llvm::Value*> arguments = {
        table, builder.getInt32(entries), array.original, builder.getInt32(array.elementBytes()),
        builder.getInt32(static_cast<uint32_t>(array.operation))};
    llvm::append_range(arguments, more);
    callRuntime(builder, name, builder.getVoidTy(), arguments);
  };
  call("__ferry_teams_array_clear_table");
  array.replaceUpdates(builder, [&](llvm::Value* offset, llvm::Value* contribution) {
    call("__ferry_table_update", {offset, builder.CreateZExt(contribution, builder.getInt64Ty()),
                                  builder.getInt32(may_carry)});
  });
  call("__ferry_teams_array_flush_table");
  if (!array.crosses_teams) blockBarrier(builder);
  return entries != 0 ? kOneTableForEachTeam : kOriginalByAtomics;
}

}  // namespace ferry::passes
