// Takes the front ends' reduction calls, and gives those of reduction_call.h, which name their
// private variables directly so that later passes can follow them.
//
// With each reduction the front ends pass a list of pointers and up to six helper functions. Ferry
// calls none of those: they move one word per barrier, and Flang's leave the strides of their
// descriptors unset. The one that shuffles is read for the layout, since it builds a second list
// out of locals and hands it to the combiner.
#include "compiler/passes/gpu/reductions/describe_reductions.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/ir_tools.h"
#include "compiler/passes/gpu/reductions/reduction_call.h"
#include "compiler/passes/openmp/synchronization.h"

namespace ferry::passes {
namespace {

llvm::CallInst& combinerCall(llvm::Function& shuffler) {
  for (llvm::CallInst* call : instructionsIn<llvm::CallInst>(shuffler))
    if (externalCallee(*call).empty()) return *call;
  internalError("a reduction has no combiner");
}

llvm::AllocaInst* localStoredAt(llvm::Function& function, llvm::Value* object, int64_t offset) {
  llvm::Value* stored = onlyValueStored(function, object, offset);
  if (!stored || !stored->getType()->isPointerTy()) return nullptr;
  return llvm::dyn_cast<llvm::AllocaInst>(stored->stripPointerCasts());
}

// `model` is the shuffler's own copy of the item at `address`.
ReductionItem describeItem(llvm::IRBuilder<>& builder, llvm::Value* address,
                           llvm::AllocaInst& model) {
  ReductionItem item{.data = address};
  llvm::AllocaInst* data = localStoredAt(*model.getFunction(), &model, 0);
  if (data) {
    item.descriptor = builder.CreateLoad(model.getAllocatedType(), address);
    item.data = builder.CreateLoad(builder.getPtrTy(), address);
  } else {
    data = &model;
  }
  item.bytes = *data->getAllocationSize(model.getDataLayout());
  item.alignment = model.getDataLayout().getABITypeAlign(data->getAllocatedType()).value();
  return item;
}

// Flang passes the size of one element for an array whose shape it does not know.
bool hasUnknownShape(const ReductionItem& item, llvm::AllocaInst& model) {
  return item.descriptor &&
         llvm::cast<llvm::StructType>(item.descriptor->getType())->elements().back()->isArrayTy() &&
         !localStoredAt(*model.getFunction(), &model, 0)->getAllocatedType()->isArrayTy();
}

void describe(openmp::Reduction reduction, Context& context) {
  llvm::CallInst& call = reduction.call();
  llvm::Function& shuffler = reduction.shuffler();
  llvm::CallInst& combine = combinerCall(shuffler);

  llvm::IRBuilder<> builder(&call);
  std::vector<ReductionItem> items;
  while (auto* model = localStoredAt(shuffler, combine.getArgOperand(1), 8 * items.size())) {
    llvm::Value* slot =
        builder.CreateConstInBoundsGEP1_64(builder.getPtrTy(), reduction.list(), items.size());
    items.push_back(describeItem(builder, builder.CreateLoad(builder.getPtrTy(), slot), *model));
    if (hasUnknownShape(items.back(), *model))
      context.error(locationOf(call),
                    "a GPU cannot reduce an array whose shape is known only at run time; give it "
                    "a constant shape, or update it with 'omp atomic'");
  }
  if (items.empty()) internalError("a reduction has no items");
  auto scope = reduction.isAmongTeams() ? abi::ReductionScope::League : abi::ReductionScope::Region;
  replaceAndErase(
      call, &ReductionCall::create(builder, scope, *combine.getCalledFunction(), items).call());
}

}  // namespace

void describeReductions(llvm::Module& module, Context& context) {
  for (auto reduction :
       openmp::Reduction::in(module, {Entry::GpuThreadsReduce, Entry::GpuTeamsReduce}))
    describe(reduction, context);
  for (llvm::CallInst* call : openmp::callsOf(module, Entry::ReductionBuffer))
    replaceAndErase(*call, llvm::PoisonValue::get(call->getType()));
  runLlvmPasses(module, context, "globaldce");
}

}  // namespace ferry::passes
