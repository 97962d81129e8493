// Takes the lists of constructors and destructors of the device's global variables, and gives two
// kernels that call them, which the host runtime launches. A GPU's loader runs no such lists.
#include "compiler/passes/gpu/memory/construct_variables.h"

#include <llvm/IR/Constants.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <algorithm>
#include <vector>

#include "abi/device_services.h"
#include "compiler/passes/gpu/ir_tools.h"
#include "compiler/passes/gpu/memory/circular_variables.h"

namespace ferry::passes {
namespace {

// A function's static variable is destroyed only if it was made. Each notes its place in the order
// of construction, and the function that this returns goes through those backwards.
llvm::Function* destroyStatics(llvm::Module& module) {
  std::vector<llvm::CallInst*> registrations = runtimeCalls(module, "__cxa_atexit");
  std::erase_if(registrations, [](llvm::CallInst* call) {
    return !llvm::all_of(call->args(), llvm::IsaPred<llvm::Constant>);
  });
  if (registrations.empty()) return nullptr;
  llvm::IRBuilder<> builder(module.getContext());
  auto add_counter = [&](const char* name) {
    return new llvm::GlobalVariable(
        module, builder.getInt32Ty(), false, llvm::GlobalValue::InternalLinkage,
        builder.getInt32(0), name, nullptr, llvm::GlobalValue::NotThreadLocal, kGlobalAddressSpace);
  };
  llvm::GlobalVariable* made = add_counter("statics_made");
  llvm::Function* destroy =
      createHelper(*registrations.front()->getFunction(),
                   llvm::FunctionType::get(builder.getVoidTy(), false), "destroy_statics");
  auto* round = llvm::BasicBlock::Create(module.getContext(), "round", destroy);
  auto* done = llvm::BasicBlock::Create(module.getContext(), "done", destroy);
  llvm::ReturnInst::Create(module.getContext(), done);
  llvm::BranchInst::Create(round, &destroy->getEntryBlock());
  builder.SetInsertPoint(round);
  llvm::Value* last = builder.CreateLoad(builder.getInt32Ty(), made);
  llvm::Instruction* next = builder.CreateStore(builder.CreateSub(last, builder.getInt32(1)), made);
  builder.CreateCondBr(builder.CreateICmpSGT(last, builder.getInt32(1)), round, done);

  for (llvm::CallInst* registration : registrations) {
    llvm::GlobalVariable* place = add_counter("static_place");
    place->setInitializer(builder.getInt32(-1));
    builder.SetInsertPoint(registration);
    llvm::Value* earlier = builder.CreateAtomicRMW(
        llvm::AtomicRMWInst::Add, made, builder.getInt32(1), {}, llvm::AtomicOrdering::Monotonic);
    builder.CreateStore(builder.CreateAdd(earlier, builder.getInt32(1)), place);
    builder.SetInsertPoint(next);
    llvm::Value* is_due =
        builder.CreateICmpEQ(builder.CreateLoad(builder.getInt32Ty(), place), last);
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(is_due, next, false));
    builder.CreateCall(llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
                       registration->getArgOperand(0), registration->getArgOperand(1));
    replaceAndErase(*registration, builder.getInt32(0));
  }
  return destroy;
}

// It is generic, since a constructor may start a parallel region.
void createKernel(const char* name, llvm::ArrayRef<llvm::Function*> functions, Context& context) {
  if (functions.empty()) return;
  llvm::IRBuilder<> builder(functions.front()->getContext());
  llvm::Function* kernel =
      createHelper(*functions.front(),
                   llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false), name);
  kernel->setLinkage(llvm::GlobalValue::ExternalLinkage);
  kernel->setVisibility(llvm::GlobalValue::ProtectedVisibility);
  kernel->setCallingConv(context.arch().isa == abi::Isa::Nvptx ? llvm::CallingConv::PTX_Kernel
                                                               : llvm::CallingConv::AMDGPU_KERNEL);
  builder.SetInsertPoint(&kernel->getEntryBlock());
  for (llvm::Function* function : functions) builder.CreateCall(function);
  builder.CreateRetVoid();
  context.kernels().push_back({.name = name,
                               .mode = abi::KernelMode::Generic,
                               .parameters = 1,
                               .max_threads = context.arch().lanes(),
                               .max_teams = 1});
}

}  // namespace

void constructVariables(llvm::Module& module, Context& context) {
  std::vector<llvm::Function*> constructors = takeFunctionList(module, "llvm.global_ctors");
  if (context.arch().isa == abi::Isa::Nvptx)
    if (llvm::Function* stores = breakCircularInitializers(module))
      constructors.insert(constructors.begin(), stores);
  createKernel(abi::kConstructorKernel, constructors, context);
  std::vector<llvm::Function*> destructors = takeFunctionList(module, "llvm.global_dtors");
  if (llvm::Function* statics = destroyStatics(module)) destructors.push_back(statics);
  std::ranges::reverse(destructors);
  createKernel(abi::kDestructorKernel, destructors, context);
}

}  // namespace ferry::passes
