#include "compiler/passes/gpu/shapes/arrays/share_arrays.h"

#include "compiler/passes/gpu/flatten.h"
#include "compiler/passes/gpu/shapes/arrays/expose_updates.h"
#include "compiler/passes/gpu/shapes/arrays/extreme_tables.h"
#include "compiler/passes/gpu/shapes/arrays/integer_tables.h"
#include "compiler/passes/gpu/shapes/arrays/real_sums.h"
#include "compiler/passes/gpu/shapes/team_variables.h"

namespace ferry::passes {
namespace {

bool updatesOnlyInParallel(const ArrayUpdates& array) {
  llvm::DenseSet<llvm::Instruction*> parallel = parallelCode(*array.end->getFunction());
  return llvm::all_of(array.updates,
                      [&](const Update& update) { return parallel.contains(update.store); });
}

// Returns where the updates now go; nothing if they stay.
std::string_view share(const ArrayUpdates& array, bool has_sequential_code, abi::KernelInfo& info,
                       const abi::Arch& arch) {
  if (abi::isMinOrMax(array.operation)) return shareExtremeTable(array);
  if (array.element->isIntegerTy()) return shareIntegerTable(array);
  return sumRealArray(array, !has_sequential_code || updatesOnlyInParallel(array), info, arch);
}

void dropCopies(const ArrayUpdates& array, llvm::ArrayRef<ReductionCall> reductions) {
  for (llvm::StoreInst* store : array.needless) store->eraseFromParent();
  for (llvm::AllocaInst* copy : array.copies) unpin(*copy);
  for (const ReductionCall& reduction : reductions)
    for (auto [index, item] : llvm::enumerate(reduction.items()))
      if (llvm::is_contained(array.copies, item.data->stripPointerCasts()))
        reduction.dropItem(index);
}

void removeIfEmpty(const ReductionCall& reduction, Context& context) {
  llvm::CallInst& call = reduction.call();
  std::vector<ReductionItem> items = reduction.items();
  std::erase_if(items, [](const ReductionItem& item) { return item.dropped(); });
  for (const ReductionItem& item : items)
    if (!fitsSmallRecord(item))
      context.missed(locationOf(call),
                     fmt::format("each thread has its own copies of an array reduction of {} "
                                 "bytes: they go only if the loop does nothing but +, -, &, |, ^, "
                                 "min or max on 32- or 64-bit elements{}",
                                 item.bytes,
                                 reduction.crossesTeams() ? "" : ", and those fit a team's table"));
  if (!items.empty()) return;
  llvm::IRBuilder<> builder(&call);
  if (!reduction.crossesTeams()) blockBarrier(builder);  // a loop may rely on it for one
  replaceAndErase(call, llvm::ConstantInt::get(call.getType(), 0));
}

}  // namespace

void shareArrays(llvm::Function& kernel, bool has_sequential_code, abi::KernelInfo& info,
                 Context& context) {
  if (ReductionCall::allIn(kernel).empty()) return;
  exposeUpdates(kernel, context);
  std::vector<ReductionCall> reductions = ReductionCall::allIn(kernel);
  // The outermost takes in the copies of the others.
  std::ranges::partition(reductions, &ReductionCall::crossesTeams);
  for (const ReductionCall& reduction : reductions) {
    for (const ReductionItem& item : reduction.items()) {
      std::optional<ArrayUpdates> array = findArrayUpdates(item, reduction);
      if (!array) continue;
      std::string_view how = share(*array, has_sequential_code, info, context.arch());
      if (how.empty()) continue;
      dropCopies(*array, reductions);
      context.remark(locationOf(reduction.call()),
                     fmt::format("{} for an array reduction of {} bytes", how, item.bytes));
    }
  }
  for (const ReductionCall& reduction : reductions) removeIfEmpty(reduction, context);
}

}  // namespace ferry::passes
