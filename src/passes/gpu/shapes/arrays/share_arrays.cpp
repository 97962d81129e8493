#include "passes/gpu/shapes/arrays/share_arrays.h"

#include "passes/gpu/shapes/arrays/integer_tables.h"
#include "passes/gpu/shapes/arrays/real_sums.h"
#include "passes/gpu/shapes/flatten.h"
#include "passes/gpu/shapes/team_variables.h"

namespace ferry::passes {
namespace {

bool updatesOnlyInParallel(const ArrayUpdates& array) {
  llvm::DenseSet<llvm::Instruction*> parallel = parallelCode(*array.end->getFunction());
  return llvm::all_of(array.updates,
                      [&](const Update& update) { return parallel.contains(update.store); });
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
                                 "bytes: they go only if the loop does nothing but +, -, &, | or ^ "
                                 "on 32- or 64-bit elements{}",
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
  std::vector<ReductionCall> reductions = ReductionCall::allIn(kernel);
  // The outermost takes in the copies of the others.
  std::ranges::partition(reductions, &ReductionCall::crossesTeams);
  for (const ReductionCall& reduction : reductions) {
    for (const ReductionItem& item : reduction.items()) {
      std::optional<ArrayUpdates> array = findArrayUpdates(item, reduction);
      if (!array) continue;
      std::string_view how =
          array->element->isIntegerTy()
              ? shareIntegerTable(*array)
              : sumRealArray(*array, !has_sequential_code || updatesOnlyInParallel(*array), info,
                             context.arch());
      if (how.empty()) continue;
      dropCopies(*array, reductions);
      context.remark(locationOf(reduction.call()),
                     fmt::format("{} for an array reduction of {} bytes", how, item.bytes));
    }
  }
  for (const ReductionCall& reduction : reductions) removeIfEmpty(reduction, context);
}

}  // namespace ferry::passes
