// Takes kernels whose modes are final, and writes the start and end that each mode needs. The front
// ends' parallel regions become calls of device/openmp/kernel.cpp. The workers of a generic kernel
// pick a region by its number, since a call through a pointer would keep it from being inlined.
#include "compiler/passes/gpu/regions/start_kernels.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>

#include "abi/execution.h"
#include "compiler/passes/common/bare_kernels.h"
#include "compiler/passes/common/call_graph.h"
#include "compiler/passes/openmp/regions.h"

namespace ferry::passes {
namespace {

// A region in a function that kernels call through pointers has one number for all of them. The
// others are numbered within their kernel, from 1.
constexpr uint32_t kFirstCommonNumber = 1 << 20;

struct ParallelRegion {
  uint32_t number = 0;
  llvm::Function* entry = nullptr;  // void (ptr arguments)
};

using Regions = llvm::MapVector<llvm::CallInst*, ParallelRegion>;

llvm::Function* createEntry(openmp::Parallel parallel) {
  llvm::Function& body = parallel.region();
  llvm::IRBuilder<> builder(body.getContext());
  llvm::Function* entry =
      createHelper(body, llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                   body.getName() + ".entry");
  builder.SetInsertPoint(&entry->getEntryBlock());
  llvm::SmallVector<llvm::Value*> arguments;
  for (unsigned number : {0, 1}) {
    llvm::Value* zero = stackSpace(*entry, sizeof(int32_t), llvm::Align(4), "thread");
    builder.CreateStore(builder.getInt32(0), zero);
    arguments.push_back(builder.CreateAddrSpaceCast(zero, body.getArg(number)->getType()));
  }
  llvm::append_range(arguments, parallel.loadCaptures(builder, entry->getArg(0)));
  builder.CreateCall(&body, arguments)->setCallingConv(body.getCallingConv());
  builder.CreateRetVoid();
  return entry;
}

std::vector<llvm::CallInst*> parallelCallsIn(const FunctionSet& functions) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Function* function : functions)
    llvm::append_range(calls, openmp::callsOf(*function, Entry::GpuParallel));
  return calls;
}

void addRegions(const FunctionSet& functions, uint32_t first_number, Regions& regions) {
  for (llvm::CallInst* call : parallelCallsIn(functions))
    if (!regions.contains(call))
      regions[call] = {first_number++, createEntry(openmp::Parallel(*call))};
}

llvm::Function* createDispatcher(llvm::Function& kernel, llvm::ArrayRef<llvm::CallInst*> calls,
                                 const Regions& regions) {
  llvm::LLVMContext& llvm_context = kernel.getContext();
  llvm::IRBuilder<> builder(llvm_context);
  auto* type = llvm::FunctionType::get(builder.getVoidTy(),
                                       {builder.getInt32Ty(), builder.getPtrTy()}, false);
  llvm::Function* dispatcher = createHelper(kernel, type, kernel.getName() + ".dispatch");
  auto* impossible = llvm::BasicBlock::Create(llvm_context, "impossible", dispatcher);
  llvm::IRBuilder<>(impossible).CreateUnreachable();
  builder.SetInsertPoint(&dispatcher->getEntryBlock());
  llvm::SwitchInst* choice = builder.CreateSwitch(dispatcher->getArg(0), impossible);
  for (llvm::CallInst* call : calls) {
    ParallelRegion region = regions.lookup(call);
    builder.SetInsertPoint(llvm::BasicBlock::Create(llvm_context, "region", dispatcher));
    choice->addCase(builder.getInt32(region.number), builder.GetInsertBlock());
    builder.CreateCall(region.entry, dispatcher->getArg(1));
    builder.CreateRetVoid();
  }
  return dispatcher;
}

// A new entry block that holds the kernel's stack variables, and ends in a branch to the old one.
llvm::BranchInst* openPrologue(llvm::Function& kernel) {
  llvm::BasicBlock& old_entry = kernel.getEntryBlock();
  auto* prologue = llvm::BasicBlock::Create(kernel.getContext(), "prologue", &kernel, &old_entry);
  llvm::BranchInst* branch = llvm::BranchInst::Create(&old_entry, prologue);
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(old_entry))
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction))
      if (llvm::isa<llvm::Constant>(variable->getArraySize()))
        variable->moveBefore(branch->getIterator());
  return branch;
}

void startThread(llvm::IRBuilder<>& builder, llvm::Function& kernel, abi::Execution execution) {
  llvm::Value* region = stackSpace(kernel, abi::kRegionBytes, llvm::Align(8), "region");
  callRuntime(builder, "__ferry_set_region", builder.getVoidTy(), region);
  callRuntime(builder, "__ferry_start_thread", builder.getVoidTy(),
              {region, builder.getInt32(static_cast<uint32_t>(execution))});
}

// Only the main thread takes the branch into the kernel's own code. A kernel with no parallel
// region has no use for workers, and passes no dispatcher.
void startTeam(llvm::BranchInst& into_kernel, llvm::Function* dispatcher) {
  llvm::Function& kernel = *into_kernel.getFunction();
  for (llvm::BasicBlock& block : kernel) {
    if (!dispatcher || !llvm::isa<llvm::ReturnInst>(block.getTerminator())) continue;
    llvm::IRBuilder<> builder(block.getTerminator());
    callRuntime(builder, "__ferry_end_team", builder.getVoidTy());
  }
  auto* finished = llvm::BasicBlock::Create(kernel.getContext(), "finished", &kernel);
  llvm::IRBuilder<>(finished).CreateRetVoid();
  llvm::IRBuilder<> builder(&into_kernel);
  llvm::Value* is_main =
      dispatcher ? callRuntime(builder, "__ferry_start_team", builder.getInt1Ty(), dispatcher)
                 : callRuntime(builder, "__ferry_start_alone", builder.getInt1Ty());
  builder.CreateCondBr(is_main, into_kernel.getSuccessor(0), finished);
  into_kernel.eraseFromParent();
}

abi::Execution executionOf(abi::KernelMode mode) {
  switch (mode) {
    case abi::KernelMode::Generic: return abi::Execution::Generic;
    case abi::KernelMode::Spmd:
    case abi::KernelMode::NoLoop:
    case abi::KernelMode::GridStride: return abi::Execution::SpmdWithoutJoin;
    default: return abi::Execution::Spmd;
  }
}

void startKernel(llvm::Function& kernel, abi::Execution execution, const CallGraph& graph,
                 const Regions& regions) {
  llvm::BranchInst* into_kernel = openPrologue(kernel);
  llvm::IRBuilder<> builder(into_kernel);
  startThread(builder, kernel, execution);
  if (execution != abi::Execution::Generic) return;
  std::vector<llvm::CallInst*> outermost =
      parallelCallsIn(graph.reachable({&kernel}, {.parallel_regions = false}));
  startTeam(*into_kernel,
            outermost.empty() ? nullptr : createDispatcher(kernel, outermost, regions));
}

void lowerParallel(openmp::Parallel parallel, ParallelRegion region) {
  llvm::IRBuilder<> builder(&parallel.call());
  llvm::Value* arguments = builder.CreateAddrSpaceCast(parallel.captureArray(), builder.getPtrTy());
  callRuntime(builder, "__ferry_parallel", builder.getVoidTy(),
              {region.entry, builder.getInt32(region.number), arguments, *parallel.condition(),
               parallel.threads()});
  parallel->eraseFromParent();
}

}  // namespace

void startKernels(llvm::Module& module, Context& context) {
  CallGraph graph(module);
  std::vector<llvm::Function*> kernels = context.kernelFunctions(module);
  Regions regions;
  addRegions(graph.reachable(graph.addressTaken(), {}), kFirstCommonNumber, regions);
  for (llvm::Function* kernel : kernels) addRegions(graph.reachable({kernel}, {}), 1, regions);
  for (llvm::Function* kernel : kernels) {
    abi::KernelMode& mode = context.info(*kernel).mode;
    startKernel(*kernel, executionOf(mode), graph, regions);
    if (!kernel->hasFnAttribute(kBareAttribute)) continue;
    if (mode != abi::KernelMode::Spmd) internalError("a bare kernel has changed its mode");
    mode = abi::KernelMode::Bare;
  }
  for (auto& [call, region] : regions) lowerParallel(openmp::Parallel(*call), region);
  for (openmp::TargetRegion start : openmp::TargetRegion::in(module)) start.admitAllThreads();
  openmp::eraseCalls(openmp::callsOf(module, Entry::TargetDeinit));
}

}  // namespace ferry::passes
