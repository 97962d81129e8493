// With each reduction the front ends pass a list of pointers and up to six helper functions. Ferry
// calls none of those: they move one word per barrier, and Flang's leave the strides of their
// descriptors unset. The one that shuffles is read for the layout, since it builds a second list
// out of locals and hands it to the combiner.
#include "compiler/passes/gpu/reductions/describe_reductions.h"

#include <llvm/IR/InstIterator.h>

#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/ir_tools.h"
#include "compiler/passes/gpu/reductions/reduction_call.h"

namespace ferry::passes {
namespace {

struct EntryPoint {
  llvm::StringLiteral name;
  abi::ReductionScope scope;
  unsigned list_operand;  // the shuffle helper follows it
};

constexpr EntryPoint kEntryPoints[] = {
    {"__kmpc_nvptx_parallel_reduce_nowait_v2", abi::ReductionScope::Region, 2},
    {"__kmpc_nvptx_teams_reduce_nowait_v2", abi::ReductionScope::League, 4},
};

llvm::CallInst& combinerCall(llvm::Function& shuffler) {
  for (llvm::Instruction& instruction : llvm::instructions(shuffler))
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction))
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

void describe(llvm::CallInst& call, const EntryPoint& entry, Context& context) {
  llvm::Value* list = call.getArgOperand(entry.list_operand);
  auto& shuffler =
      *llvm::cast<llvm::Function>(call.getArgOperand(entry.list_operand + 1)->stripPointerCasts());
  llvm::CallInst& combine = combinerCall(shuffler);

  llvm::IRBuilder<> builder(&call);
  std::vector<ReductionItem> items;
  while (auto* model = localStoredAt(shuffler, combine.getArgOperand(1), 8 * items.size())) {
    llvm::Value* slot = builder.CreateConstInBoundsGEP1_64(builder.getPtrTy(), list, items.size());
    items.push_back(describeItem(builder, builder.CreateLoad(builder.getPtrTy(), slot), *model));
    if (hasUnknownShape(items.back(), *model))
      context.error(locationOf(call),
                    "a GPU cannot reduce an array whose shape is known only at run time; give it "
                    "a constant shape, or update it with 'omp atomic'");
  }
  if (items.empty()) internalError("a reduction has no items");
  replaceAndErase(
      call,
      &ReductionCall::create(builder, entry.scope, *combine.getCalledFunction(), items).call());
}

}  // namespace

void describeReductions(llvm::Module& module, Context& context) {
  for (const EntryPoint& entry : kEntryPoints)
    for (llvm::CallInst* call : runtimeCalls(module, entry.name)) describe(*call, entry, context);
  for (llvm::CallInst* call : runtimeCalls(module, "__kmpc_reduction_get_fixed_buffer"))
    replaceAndErase(*call, llvm::PoisonValue::get(call->getType()));
  runLlvmPasses(module, context, "globaldce");
}

}  // namespace ferry::passes
