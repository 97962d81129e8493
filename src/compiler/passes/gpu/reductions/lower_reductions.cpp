// Takes the reductions of reduction_call.h, and gives calls of device/openmp/reduction.cpp.
//
// The items are copied into one record, which the device runtime can move without knowing what is
// in it. The thread that gets the result copies them back before it merges them.
#include "compiler/passes/gpu/reductions/lower_reductions.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/common/optimize.h"
#include "compiler/passes/gpu/ir_tools.h"
#include "compiler/passes/gpu/reductions/find_results.h"
#include "compiler/passes/gpu/reductions/reduction_call.h"

namespace ferry::passes {
namespace {

constexpr uint64_t kWordBytes = 4;

struct Field {
  ReductionItem item;
  uint64_t offset = 0;             // in the record
  uint64_t descriptor_offset = 0;  // among the descriptors, which stay with their thread
};

struct RecordLayout {
  std::vector<Field> fields;
  uint64_t bytes = 0;
  uint64_t descriptor_bytes = 0;
  llvm::Align alignment{kWordBytes};
};

RecordLayout layOut(const ReductionCall& reduction) {
  RecordLayout layout;
  for (const ReductionItem& item : reduction.items()) {
    uint64_t offset = llvm::alignTo(layout.bytes, item.alignment);
    layout.fields.push_back({item, offset, layout.descriptor_bytes});
    if (item.descriptor)
      layout.descriptor_bytes +=
          reduction.call().getDataLayout().getTypeAllocSize(item.descriptor->getType());
    if (item.dropped()) continue;
    layout.bytes = offset + item.bytes;
    layout.alignment = std::max(layout.alignment, llvm::Align(item.alignment));
  }
  layout.bytes = llvm::alignTo(layout.bytes, layout.alignment);
  return layout;
}

llvm::Value* at(llvm::IRBuilder<>& builder, llvm::Value* base, uint64_t offset) {
  return builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), base, offset);
}

// The list that the front end's combiner expects, for the items in `record`.
llvm::Value* listOf(llvm::IRBuilder<>& builder, const RecordLayout& layout, llvm::Value* record,
                    llvm::Value* descriptors, llvm::Value* nowhere) {
  llvm::Function& function = *builder.GetInsertBlock()->getParent();
  llvm::Value* list = stackSpace(function, 8 * layout.fields.size(), llvm::Align(8), "list");
  for (auto [index, field] : llvm::enumerate(layout.fields)) {
    llvm::Value* entry = field.item.dropped() ? nowhere : at(builder, record, field.offset);
    if (field.item.descriptor) {
      llvm::Type* type = field.item.descriptor->getType();
      llvm::Value* copy = stackSpace(function, function.getDataLayout().getTypeAllocSize(type),
                                     llvm::Align(8), "descriptor");
      builder.CreateStore(
          builder.CreateLoad(type, at(builder, descriptors, field.descriptor_offset)), copy);
      builder.CreateStore(entry, copy);
      entry = copy;
    }
    builder.CreateStore(entry, at(builder, list, 8 * index));
  }
  return list;
}

// Leaves the part of the combiner that handles dropped items with nothing to do.
void removeWritesTo(llvm::Argument& nowhere, llvm::CallInst& combine, Context& context) {
  llvm::Function& function = *nowhere.getParent();
  llvm::InlineFunctionInfo inlining;
  llvm::InlineFunction(combine, inlining);
  runLlvmPasses(function, context, "sroa,early-cse,sroa");
  for (llvm::StoreInst* store : instructionsIn<llvm::StoreInst>(function))
    if (objectOf(store->getPointerOperand()) == &nowhere) store->eraseFromParent();
}

// void combine(void* into, void* from, void* descriptors)
llvm::Function* recordCombiner(const ReductionCall& reduction, const RecordLayout& layout,
                               Context& context) {
  llvm::Function& combiner = reduction.combiner();
  llvm::IRBuilder<> builder(combiner.getContext());
  llvm::Type* pointer = builder.getPtrTy();
  llvm::Function* function = createHelper(
      combiner, llvm::FunctionType::get(builder.getVoidTy(), {pointer, pointer, pointer}, false),
      "combine");
  builder.SetInsertPoint(&function->getEntryBlock());
  llvm::Argument* descriptors = function->getArg(2);
  llvm::Value* into = listOf(builder, layout, function->getArg(0), descriptors, descriptors);
  llvm::Value* from = listOf(builder, layout, function->getArg(1), descriptors, descriptors);
  llvm::CallInst* combine = builder.CreateCall(&combiner, {into, from});
  builder.CreateRetVoid();
  if (llvm::any_of(layout.fields, [](const Field& field) { return field.item.dropped(); }))
    removeWritesTo(*descriptors, *combine, context);
  return function;
}

llvm::StringRef entryPoint(abi::ReductionScope scope) {
  switch (scope) {
    case abi::ReductionScope::Region: return "__ferry_reduce_region";
    case abi::ReductionScope::League: return "__ferry_reduce_league";
    case abi::ReductionScope::Block: return "__ferry_reduce_block";
    case abi::ReductionScope::Grid: return "__ferry_reduce_grid";
    case abi::ReductionScope::BlockToAll: return "__ferry_reduce_block_to_all";
    case abi::ReductionScope::BlocksToAll: break;
  }
  return "__ferry_reduce_blocks_to_all";
}

// Outlined functions do not get the kernel's first parameter, so it travels through shared memory.
// Every thread stores it, and so needs no barrier before it loads it.
llvm::Value* scratchAddress(llvm::IRBuilder<>& builder, llvm::Function& kernel) {
  llvm::Argument* scratch = kernel.getArg(0);
  scratch->removeAttr(llvm::Attribute::NoAlias);  // other teams write there
  if (builder.GetInsertBlock()->getParent() == &kernel) return scratch;
  llvm::Align alignment(8);
  llvm::Constant* slot = addShared(*kernel.getParent(), scratch->getType(), alignment, "scratch");
  llvm::IRBuilder<>(&*kernel.getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
      .CreateStore(scratch, slot)
      ->setAtomic(llvm::AtomicOrdering::Unordered);
  return builder.CreateLoad(scratch->getType(), slot);
}

void copyItems(llvm::IRBuilder<>& builder, const RecordLayout& layout, llvm::Value* record,
               bool into_record) {
  for (const Field& field : layout.fields) {
    if (field.item.dropped()) continue;
    llvm::Value *to = field.item.data, *from = at(builder, record, field.offset);
    if (into_record) std::swap(to, from);
    llvm::Align alignment(field.item.alignment);
    builder.CreateMemCpy(to, alignment, from, alignment, field.item.bytes);
  }
}

// `kernel` is null for a function that is reached through a pointer, and never holds a teams
// region.
void lower(const ReductionCall& reduction, llvm::Function* kernel, Context& context) {
  llvm::CallInst& call = reduction.call();
  llvm::Function& function = *call.getFunction();
  if (kernel == &function && reduction.crossesTeams())
    context.info(*kernel).results = resultParameters(reduction);
  RecordLayout layout = layOut(reduction);
  llvm::Value* record = stackSpace(function, layout.bytes, layout.alignment, "record");
  llvm::Value* other = stackSpace(function, layout.bytes, layout.alignment, "other");
  llvm::Value* descriptors =
      stackSpace(function, layout.descriptor_bytes, llvm::Align(8), "descriptors");

  llvm::IRBuilder<> builder(&call);
  copyItems(builder, layout, record, /*into_record=*/true);
  for (const Field& field : layout.fields)
    if (field.item.descriptor)
      builder.CreateStore(field.item.descriptor, at(builder, descriptors, field.descriptor_offset));

  llvm::Value* scratch = llvm::ConstantPointerNull::get(builder.getPtrTy());
  if (reduction.crossesTeams()) {
    if (!kernel) internalError("a teams reduction is outside any kernel");
    scratch = scratchAddress(builder, *kernel);
    context.info(*kernel).scratch_bytes = abi::kScratchHeaderBytes;
    context.info(*kernel).scratch_bytes_per_team = layout.bytes;
  }
  uint32_t bound = kernel == &function ? context.info(*kernel).max_threads : 0;
  uint32_t warps =
      llvm::divideCeil(bound != 0 ? bound : abi::kLargestBlock, context.arch().lanes());
  uint32_t words = layout.bytes / kWordBytes;
  llvm::Constant* exchange =
      addShared(*function.getParent(),
                llvm::ArrayType::get(builder.getInt32Ty(), abi::exchangeWords(words, warps)),
                layout.alignment, "exchange");
  llvm::CallInst* lowered =
      callRuntime(builder, entryPoint(reduction.scope()), call.getType(),
                  {record, other, builder.getInt32(words),
                   recordCombiner(reduction, layout, context), descriptors, exchange, scratch});
  lowered->setConvergent();

  builder.SetInsertPoint(
      llvm::SplitBlockAndInsertIfThen(builder.CreateIsNotNull(lowered), call.getIterator(), false));
  copyItems(builder, layout, record, /*into_record=*/false);
  replaceAndErase(call, lowered);
}

}  // namespace

void lowerReductions(llvm::Module& module, Context& context) {
  llvm::Function* placeholder = module.getFunction(kReduce);
  if (!placeholder) return;
  CallGraph graph(module);
  for (llvm::Function* kernel : context.kernelFunctions(module))
    for (llvm::Function* function : graph.reachable({kernel}, {.pointers = false}))
      for (const ReductionCall& reduction : ReductionCall::allIn(*function))
        lower(reduction, kernel, context);
  for (llvm::Function& function : module)
    for (const ReductionCall& reduction : ReductionCall::allIn(function))
      lower(reduction, nullptr, context);
  placeholder->eraseFromParent();
}

}  // namespace ferry::passes
