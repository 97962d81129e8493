#include "compiler/passes/gpu/memory/move_variable.h"

#include <llvm/IR/IntrinsicInst.h>

#include <algorithm>
#include <vector>

#include "compiler/passes/common/control_flow.h"
#include "compiler/passes/common/locals.h"
#include "compiler/passes/common/runtime_calls.h"
#include "compiler/passes/gpu/ir_tools.h"
#include "support/error.h"

namespace ferry::passes {
namespace {

// Points the uses of a stack variable at its new home, which is an ordinary pointer. AMD's stack
// has an address space of its own, so there the pointers derived from it change type too.
class Redirection {
 public:
  Redirection(llvm::AllocaInst& variable, llvm::Value& home, llvm::Value& bytes)
      : variable_(variable), home_(home), bytes_(bytes) {}

  void redirect(llvm::ArrayRef<llvm::Use*> uses, llvm::Value& flat) {
    for (llvm::Use* use : uses) {
      auto* user = llvm::cast<llvm::Instruction>(use->getUser());
      if (user->isLifetimeStartOrEnd())
        user->eraseFromParent();
      else if (use->get()->getType() == flat.getType() || llvm::isa<llvm::LoadInst>(user) ||
               isAddressOfWrite(*use))
        use->set(&flat);
      else
        retype(*use, *user, flat);
    }
  }

  static llvm::SmallVector<llvm::Use*> usesOf(llvm::Value& value) {
    return llvm::to_vector(llvm::make_pointer_range(value.uses()));
  }

 private:
  static bool isAddressOfWrite(const llvm::Use& use) {
    if (llvm::isa<llvm::StoreInst>(use.getUser())) return use.getOperandNo() == 1;
    return llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(use.getUser()) &&
           use.getOperandNo() == 0;
  }

  void retype(llvm::Use& use, llvm::Instruction& user, llvm::Value& flat) {
    llvm::IRBuilder<> builder(&user);
    if (llvm::isa<llvm::AddrSpaceCastInst>(user)) {
      replaceAndErase(user, builder.CreateAddrSpaceCast(&flat, user.getType()));
    } else if (auto* element = llvm::dyn_cast<llvm::GetElementPtrInst>(&user)) {
      llvm::SmallVector<llvm::Value*> indices(element->indices());
      redirect(usesOf(user), *builder.CreateGEP(element->getSourceElementType(), &flat, indices));
    } else if (auto* intrinsic = llvm::dyn_cast<llvm::MemIntrinsic>(&user)) {
      use.set(&flat);
      redeclare(*intrinsic);
    } else if (llvm::isa<llvm::CallInst>(user)) {
      lendStackCopy(user);
    } else {
      internalError("a shared variable's stack address is used in an unexpected way");
    }
  }

  static void redeclare(llvm::MemIntrinsic& call) {
    llvm::SmallVector<llvm::Type*> types = {call.getRawDest()->getType()};
    if (auto* transfer = llvm::dyn_cast<llvm::MemTransferInst>(&call))
      types.push_back(transfer->getRawSource()->getType());
    types.push_back(call.getLength()->getType());
    call.setCalledFunction(
        llvm::Intrinsic::getOrInsertDeclaration(call.getModule(), call.getIntrinsicID(), types));
  }

  // For a callee that wants a stack address: an aggregate that is passed or returned by value.
  void lendStackCopy(llvm::Instruction& call) {
    llvm::Align alignment = variable_.getAlign();
    llvm::IRBuilder<> builder(&call);
    builder.CreateMemCpy(&variable_, alignment, &home_, alignment, &bytes_);
    builder.SetInsertPoint(call.getNextNode());
    builder.CreateMemCpy(&home_, alignment, &variable_, alignment, &bytes_);
  }

  llvm::AllocaInst& variable_;
  llvm::Value& home_;
  llvm::Value& bytes_;
};

void finishMove(llvm::AllocaInst& variable, llvm::ArrayRef<llvm::Use*> uses, llvm::Value& home,
                llvm::Value& bytes) {
  Redirection(variable, home, bytes).redirect(uses, home);
  if (variable.use_empty()) variable.eraseFromParent();
}

}  // namespace

void moveToSharedMemory(llvm::AllocaInst& variable, bool main_thread_only) {
  llvm::SmallVector<llvm::Use*> uses = Redirection::usesOf(variable);
  llvm::IRBuilder<> builder(variable.getNextNode());
  auto* bytes = llvm::cast<llvm::ConstantInt>(emitBytes(builder, variable));
  auto* type = llvm::ArrayType::get(builder.getInt8Ty(), bytes->getZExtValue());
  llvm::Value* home =
      addShared(*variable.getModule(), type, variable.getAlign(), "shared." + variable.getName());
  if (main_thread_only)
    home = builder.CreateSelect(callRuntime(builder, "__ferry_is_main_thread", builder.getInt1Ty()),
                                home, builder.CreateAddrSpaceCast(&variable, builder.getPtrTy()));
  finishMove(variable, uses, *home, *bytes);
}

void moveToHeap(llvm::AllocaInst& variable) {
  llvm::SmallVector<llvm::Use*> uses = Redirection::usesOf(variable);
  llvm::Function& function = *variable.getFunction();
  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  llvm::PointerType* pointer = builder.getPtrTy();
  llvm::AllocaInst* current = builder.CreateAlloca(pointer, nullptr, "allocation");
  builder.CreateStore(llvm::ConstantPointerNull::get(pointer), current);
  auto release_before = [&](llvm::Instruction* next) {
    builder.SetInsertPoint(next);
    callRuntime(builder, "__ferry_free_variable", builder.getVoidTy(),
                builder.CreateLoad(pointer, current));
  };
  release_before(variable.getNextNode());
  llvm::Value* bytes = emitBytes(builder, variable);
  llvm::Value* home = callRuntime(builder, "__ferry_allocate_variable", pointer,
                                  {bytes, builder.getInt64(variable.getAlign().value())});
  builder.CreateStore(home, current);
  llvm::for_each(exitsOf(function), release_before);
  finishMove(variable, uses, *home, *bytes);
}

void copyParameterToVariable(llvm::Argument& parameter) {
  llvm::Function& function = *parameter.getParent();
  llvm::IRBuilder<> builder(&function.getEntryBlock(), function.getEntryBlock().begin());
  llvm::AllocaInst* variable = builder.CreateAlloca(parameter.getPointeeInMemoryValueType());
  variable->setAlignment(std::max(variable->getAlign(), parameter.getParamAlign().valueOrOne()));
  parameter.replaceAllUsesWith(variable);
  llvm::Value* bytes = emitBytes(builder, *variable);
  if (parameter.hasByValAttr())
    builder.CreateMemCpy(variable, {}, &parameter, {}, bytes);
  else
    for (llvm::Instruction* exit : exitsOf(function))
      llvm::IRBuilder<>(exit).CreateMemCpy(&parameter, {}, variable, {}, bytes);
}

}  // namespace ferry::passes
