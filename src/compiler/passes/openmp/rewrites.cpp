#include "compiler/passes/openmp/rewrites.h"

#include <llvm/IR/ConstantFold.h>
#include <llvm/IR/PatternMatch.h>

namespace ferry::passes::openmp {
namespace {

using namespace llvm::PatternMatch;

void emitFork(llvm::IRBuilder<>& builder, llvm::Value* place, llvm::Function& region,
              llvm::ArrayRef<llvm::Value*> captures) {
  llvm::SmallVector<llvm::Value*> arguments = {place, builder.getInt32(captures.size()), &region};
  llvm::append_range(arguments, captures);
  auto* type = llvm::FunctionType::get(
      builder.getVoidTy(), {builder.getPtrTy(), builder.getInt32Ty(), builder.getPtrTy()}, true);
  builder.CreateCall(region.getParent()->getOrInsertFunction("__kmpc_fork_call", type), arguments)
      ->setDoesNotThrow();
}

void emitGpuParallel(llvm::IRBuilder<>& builder, llvm::Value* place, llvm::Function& region,
                     llvm::ArrayRef<llvm::Value*> captures) {
  llvm::PointerType* pointer = builder.getPtrTy();
  llvm::Value* array = builder.CreateAddrSpaceCast(
      builder.CreateAlloca(llvm::ArrayType::get(pointer, captures.size())), pointer);
  for (auto [index, capture] : llvm::enumerate(captures))
    builder.CreateStore(capture->getType()->isPointerTy()
                            ? builder.CreateAddrSpaceCast(capture, pointer)
                            : builder.CreateIntToPtr(capture, pointer),
                        builder.CreateConstInBoundsGEP1_64(pointer, array, index));
  llvm::Value *yes = builder.getInt32(1), *no_clause = builder.getInt32(~0U);
  llvm::Value *wrapper = llvm::Constant::getNullValue(pointer), *strict = builder.getInt32(0);
  emit(builder, Entry::GpuParallel, place, builder.getInt32(0),
       {yes, no_clause, no_clause, &region, wrapper, array, builder.getInt64(captures.size()),
        strict});
}

}  // namespace

std::optional<Teams> teamsAmong(llvm::ArrayRef<llvm::Function*> functions) {
  for (llvm::Function* function : functions)
    for (llvm::Instruction& instruction : llvm::instructions(*function))
      if (Teams::is(instruction)) return Teams(instruction);
  return std::nullopt;
}

void emitParallel(llvm::IRBuilder<>& builder, llvm::Function& region,
                  llvm::ArrayRef<llvm::Value*> captures) {
  llvm::Value* place = llvm::Constant::getNullValue(builder.getPtrTy());
  bool gpu = region.getParent()->getTargetTriple().isGPU();
  (gpu ? emitGpuParallel : emitFork)(builder, place, region, captures);
}

llvm::Function& alsoCapture(Parallel parallel, llvm::ArrayRef<llvm::Value*> values) {
  llvm::SmallVector<llvm::Type*> types(parallel.region().getFunctionType()->params());
  llvm::SmallVector<llvm::Value*> captures = parallel.captures();
  for (llvm::Value* value : values) {
    types.push_back(value->getType());
    captures.push_back(value);
  }
  llvm::IRBuilder<> builder(&parallel.call());
  llvm::Function& region =
      *withType(parallel.region(), llvm::FunctionType::get(builder.getVoidTy(), types, false), 0);
  emitFork(builder, parallel.place(), region, captures);
  parallel->eraseFromParent();
  return region;
}

void startAllThreads(TargetRegion start) {
  constexpr unsigned kConfiguration = 0, kMode = 2, kSpmd = 2;
  auto& environment = llvm::cast<llvm::GlobalVariable>(*start.place()->stripPointerCasts());
  llvm::Constant* mode = llvm::ConstantInt::get(llvm::Type::getInt8Ty(start->getContext()), kSpmd);
  environment.setInitializer(llvm::ConstantFoldInsertValueInstruction(
      environment.getInitializer(), mode, {kConfiguration, kMode}));
}

llvm::Align AllocatedLocal::alignment() const {
  constexpr uint64_t kOfAnyVector = 64;
  auto* asked = call().arg_size() == 4 ? llvm::dyn_cast<llvm::ConstantInt>(operand(1)) : nullptr;
  return llvm::Align(std::max(kOfAnyVector, asked ? asked->getZExtValue() : 1));
}

bool AllocatedLocal::isInTeamMemory() const {
  constexpr uint64_t kTeamAllocator = 7;
  return match(operand(call().arg_size() - 1), m_IntToPtr(m_SpecificInt(kTeamAllocator)));
}

// Clang calls the address ".NAME..void.addr".
llvm::StringRef AllocatedLocal::variableName() const {
  return call().getName().ltrim('.').split('.').first;
}

void AllocatedLocal::replaceWith(llvm::Value& address) const {
  for (llvm::User* user : llvm::make_early_inc_range(call().users()))
    if (calls(*user, Entry::Free)) llvm::cast<llvm::Instruction>(user)->eraseFromParent();
  replaceAndErase(call(), &address);
}

}  // namespace ferry::passes::openmp
