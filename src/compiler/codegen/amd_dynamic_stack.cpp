// A wavefront has one stack pointer, and LLVM 22.1.8 moves it wrongly for variables of run-time
// size. On gfx942 and gfx11 it takes their size once for each lane, and stackrestore drops the
// pointer's low bits, so that frames overlap. On gfx90a it is their address that is too large. And
// lanes that have gone different ways cannot restore one pointer at different times.
//
// So such variables get a second stack, which grows down from the end of a lane's private memory:
//
//   0 | frames, growing up ->        <- variables of run-time size | header | end
//
// A variable that would reach the frames traps.
#include "compiler/codegen/amd_dynamic_stack.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <algorithm>

#include "compiler/passes/common/call_graph.h"

namespace ferry::codegen {
namespace {

// The header's words: the lowest address in use, and the lowest that may be.
constexpr uint32_t kTop = 0, kFloor = 4, kSpare = 8, kHeaderBytes = 16;
// Offsets in the dispatch packet, and in the kernel's descriptor.
constexpr uint32_t kPrivateBytes = 24, kDescriptor = 32, kFrameBytes = 4;

class LaneStack : public llvm::IRBuilder<> {
 public:
  explicit LaneStack(llvm::Instruction& before) : IRBuilder(&before) {}

  llvm::Value* top() { return CreateLoad(getInt32Ty(), header(kTop)); }
  void setTop(llvm::Value* top) { CreateStore(top, header(kTop)); }
  llvm::Value* pointer(llvm::Value* address) { return CreateIntToPtr(address, getPtrTy(5)); }

  void start() {
    llvm::Value* descriptor = read(packet(), kDescriptor, getPtrTy(4));
    llvm::Value* floor = read(descriptor, kFrameBytes, getInt32Ty());
    llvm::Value* end = read(packet(), kPrivateBytes, getInt32Ty());
    trapIf(CreateICmpULT(end, CreateAdd(floor, getInt32(2 * kHeaderBytes))));
    CreateStore(floor, header(kFloor));
    setTop(CreatePtrToInt(header(0), getInt32Ty()));
    // An empty one of LLVM's own makes the kernel ask for a dynamic stack.
    CreateStore(CreateAlloca(getInt8Ty(), CreateLShr(end, 31)), header(kSpare),
                /*isVolatile=*/true);
  }

  llvm::Value* allocate(llvm::AllocaInst& variable) {
    uint64_t each = variable.getDataLayout().getTypeAllocSize(variable.getAllocatedType());
    uint64_t alignment = std::max<uint64_t>(variable.getAlign().value(), 4);
    llvm::Value* count = CreateZExtOrTrunc(variable.getArraySize(), getInt64Ty());
    llvm::Value* bytes = CreateMul(count, getInt64(each));
    llvm::Value* old_top = CreateZExt(top(), getInt64Ty());
    llvm::Value* address = CreateAnd(CreateSub(old_top, bytes), getInt64(-alignment));
    llvm::Value* floor = CreateZExt(CreateLoad(getInt32Ty(), header(kFloor)), getInt64Ty());
    trapIf(CreateOr(CreateICmpUGT(bytes, old_top), CreateICmpULT(address, floor)));
    address = CreateTrunc(address, getInt32Ty());
    setTop(address);
    return pointer(address);
  }

 private:
  llvm::Value* packet() { return CreateIntrinsic(llvm::Intrinsic::amdgcn_dispatch_ptr, {}); }

  llvm::Value* read(llvm::Value* record, uint32_t offset, llvm::Type* type) {
    return CreateLoad(type, CreatePtrAdd(record, getInt32(offset)));
  }

  llvm::Value* header(uint32_t word) {
    llvm::Value* end = CreateAnd(read(packet(), kPrivateBytes, getInt32Ty()), -kHeaderBytes);
    return pointer(CreateSub(end, getInt32(kHeaderBytes - word)));
  }

  void trapIf(llvm::Value* condition) {
    llvm::Instruction* next = &*GetInsertPoint();
    SetInsertPoint(llvm::SplitBlockAndInsertIfThen(condition, next, /*Unreachable=*/false));
    CreateIntrinsic(llvm::Intrinsic::trap, {});
    SetInsertPoint(next);
  }
};

bool isDynamic(const llvm::Instruction& instruction) {
  const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
  return variable && !variable->isStaticAlloca();
}

// Splitting the entry block would otherwise make dynamic ones of those that follow the split.
llvm::Instruction& afterStaticVariables(llvm::Function& function) {
  llvm::BasicBlock& entry = function.getEntryBlock();
  llvm::Instruction* first = nullptr;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(entry)) {
    if (!llvm::isa<llvm::AllocaInst>(instruction) || isDynamic(instruction))
      first = first ? first : &instruction;
    else if (first)
      instruction.moveBefore(first->getIterator());
  }
  return *first;
}

void replace(llvm::Instruction& old, llvm::Value* value) {
  for (llvm::User* user : llvm::make_early_inc_range(old.users()))
    if (auto* marker = llvm::cast<llvm::Instruction>(user); marker->isLifetimeStartOrEnd())
      marker->eraseFromParent();
  old.replaceAllUsesWith(value);
  old.eraseFromParent();
}

// Where no variable is dynamic, there is nothing to save or restore.
void rewriteSavesAndRestores(llvm::Function& function, bool has_variables) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (!call) continue;
    LaneStack stack(*call);
    if (call->getIntrinsicID() == llvm::Intrinsic::stacksave) {
      replace(*call, stack.pointer(has_variables ? stack.top() : stack.getInt32(0)));
    } else if (call->getIntrinsicID() == llvm::Intrinsic::stackrestore) {
      if (has_variables)
        stack.setTop(stack.CreatePtrToInt(call->getArgOperand(0), stack.getInt32Ty()));
      call->eraseFromParent();
    }
  }
}

void rewriteVariables(llvm::Function& function) {
  llvm::Value* on_entry = LaneStack(afterStaticVariables(function)).top();
  std::vector<llvm::Instruction*> places;
  for (llvm::Instruction& instruction : llvm::instructions(function))
    if (isDynamic(instruction) || llvm::isa<llvm::ReturnInst>(instruction))
      places.push_back(&instruction);
  for (llvm::Instruction* place : places) {
    if (auto* variable = llvm::dyn_cast<llvm::AllocaInst>(place))
      replace(*variable, LaneStack(*place).allocate(*variable));
    else
      LaneStack(*place).setTop(on_entry);
  }
}

}  // namespace

void giveLanesDynamicStacks(llvm::Module& module) {
  std::vector<llvm::Function*> users;
  for (llvm::Function& function : module) {
    bool has_variables = llvm::any_of(llvm::instructions(function), isDynamic);
    rewriteSavesAndRestores(function, has_variables);
    if (has_variables) users.push_back(&function);
  }
  if (users.empty()) return;
  for (llvm::Function* function : users) rewriteVariables(*function);
  for (llvm::Function* function : passes::CallGraph(module).callers(users)) {
    function->removeFnAttr("amdgpu-no-dispatch-ptr");
    function->removeFnAttr("amdgpu-no-queue-ptr");  // a trap may need it
    function->removeFnAttr(llvm::Attribute::Memory);
    for (llvm::User* user : function->users())
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(user))
        call->removeFnAttr(llvm::Attribute::Memory);
    if (function->getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL)
      LaneStack(afterStaticVariables(*function)).start();
  }
}

}  // namespace ferry::codegen
