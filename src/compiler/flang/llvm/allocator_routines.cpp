#include "compiler/flang/llvm/allocator_routines.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include "compiler/flang/markers.h"

namespace ferry::flang {

void callAllocatorRoutinesOfC(llvm::Module& device) {
  llvm::Function* routine = device.getFunction("omp_init_allocator_");
  if (!routine || !routine->isDeclaration() || routine->arg_size() != 3) return;
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(device.getContext(), "", routine));
  llvm::Type *handle = builder.getInt64Ty(), *count = builder.getInt32Ty();
  builder.CreateRet(builder.CreateCall(
      device.getOrInsertFunction("omp_init_allocator", handle, handle, count, builder.getPtrTy()),
      {builder.CreateLoad(handle, routine->getArg(0)),
       builder.CreateLoad(count, routine->getArg(1)), routine->getArg(2)}));
  routine->setSubprogram(nullptr);
  routine->setLinkage(llvm::Function::InternalLinkage);
}

void defineAlignedMove(llvm::Module& module) {
  llvm::Function* move = module.getFunction(markers::kMoveAligned);
  if (!move) return;
  move->setSubprogram(nullptr);
  move->setLinkage(llvm::Function::InternalLinkage);
  auto block = [&] { return llvm::BasicBlock::Create(module.getContext(), "", move); };
  llvm::IRBuilder<> builder(block());
  llvm::BasicBlock *entry = builder.GetInsertBlock(), *probe = block(), *allocate = block(),
                   *copy = block(), *fail = block();
  llvm::Type *pointer = builder.getPtrTy(), *word = builder.getInt64Ty(),
             *none = builder.getVoidTy();
  auto call = [&](const char* name, llvm::Type* result, auto*... arguments) {
    return builder.CreateCall(module.getOrInsertFunction(name, result, arguments->getType()...),
                              {arguments...});
  };
  llvm::Value *old = move->getArg(0), *bytes = move->getArg(1), *allocator = move->getArg(3);
  llvm::Value* asked =
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::umax, move->getArg(2), builder.getInt64(16));
  builder.CreateCondBr(builder.CreateIsNull(allocator), allocate, probe);

  // An allocator does not tell its alignment, but two of its blocks have at least that.
  builder.SetInsertPoint(probe);
  llvm::Value* first = call("omp_alloc", pointer, builder.getInt64(1), allocator);
  llvm::Value* second = call("omp_alloc", pointer, builder.getInt64(1), allocator);
  llvm::Value* bits =
      builder.CreateOr(builder.CreatePtrToInt(first, word), builder.CreatePtrToInt(second, word));
  llvm::Value* found = builder.CreateBinaryIntrinsic(
      llvm::Intrinsic::umax, asked, builder.CreateAnd(bits, builder.CreateNeg(bits)));
  for (llvm::Value* sample : {first, second}) call("omp_free", none, sample, allocator);
  builder.CreateBr(allocate);

  builder.SetInsertPoint(allocate);
  llvm::PHINode* alignment = builder.CreatePHI(word, 2);
  alignment->addIncoming(asked, entry);
  alignment->addIncoming(found, probe);
  llvm::Value* rounded =
      builder.CreateAnd(builder.CreateAdd(bytes, alignment), builder.CreateNeg(alignment));
  llvm::Value* moved = call("aligned_alloc", pointer, alignment, rounded);
  builder.CreateCondBr(builder.CreateIsNull(moved), fail, copy);

  builder.SetInsertPoint(copy);
  builder.CreateMemCpy(moved, {}, old, {}, bytes);
  call("free", none, old);
  builder.CreateRet(moved);

  builder.SetInsertPoint(fail);
  call("abort", none);
  builder.CreateUnreachable();
}

}  // namespace ferry::flang
