#include "compiler/passes/checker/device_hooks.h"

#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

namespace ferry::passes::checker {

llvm::Value* DeviceHooks::lane(llvm::IRBuilder<>& builder) const {
  if (onCpu()) return builder.getInt32(0);
  using namespace llvm::Intrinsic;
  bool nvidia = isa_ == abi::Isa::Nvptx;
  auto read = [&](ID on_nvidia, ID on_amd) {
    return builder.CreateIntrinsic(nvidia ? on_nvidia : on_amd, {});
  };
  llvm::Value* team = read(nvvm_read_ptx_sreg_ctaid_x, amdgcn_workgroup_id_x);
  return builder.CreateOr(builder.CreateShl(team, abi::check::kLaneBits),
                          read(nvvm_read_ptx_sreg_tid_x, amdgcn_workitem_id_x));
}

void DeviceHooks::step(llvm::Instruction* before, abi::check::Step step, llvm::Value* first,
                       llvm::Value* second) {
  BuilderAt builder(before);
  auto word = [&](llvm::Value* value) -> llvm::Value* {
    if (!value) return builder.getInt64(0);
    if (!value->getType()->isPointerTy())
      return builder.CreateZExtOrTrunc(value, builder.getInt64Ty());
    return builder.CreatePtrToInt(builder.CreateAddrSpaceCast(value, builder.getPtrTy()),
                                  builder.getInt64Ty());
  };
  call(builder, "step",
       {builder.getInt32(static_cast<uint32_t>(step)), word(first), word(second), lane(builder)});
}

llvm::Value* DeviceHooks::ask(llvm::IRBuilder<>& builder, llvm::StringRef routine,
                              llvm::Value* argument) {
  llvm::Type* number = builder.getInt32Ty();
  llvm::Value* answer =
      argument ? builder.CreateCall(module().getOrInsertFunction(routine, number, number), argument)
               : builder.CreateCall(module().getOrInsertFunction(routine, number));
  return builder.CreateZExt(answer, builder.getInt64Ty());
}

}  // namespace ferry::passes::checker
