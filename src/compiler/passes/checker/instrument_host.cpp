#include "compiler/passes/checker/instrument_host.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/passes/checker/host_tasks.h"
#include "compiler/passes/checker/inline_check.h"
#include "compiler/passes/checker/library_calls.h"
#include "compiler/passes/common/locals.h"

namespace ferry::passes::checker {
namespace {

using Locals = llvm::SetVector<llvm::AllocaInst*>;

bool isUsersVariable(const llvm::GlobalVariable& variable) {
  return !variable.isThreadLocal() && !variable.hasPrivateLinkage() && !variable.hasSection() &&
         !variable.getName().starts_with(".") && !variable.getName().starts_with("llvm.") &&
         !variable.getName().starts_with("__ferry_");
}

// A local whose address goes nowhere cannot be mapped.
Locals mappableLocals(llvm::Function& function) {
  Locals locals;
  if (function.isPresplitCoroutine()) return locals;
  for (llvm::AllocaInst* local : instructionsIn<llvm::AllocaInst>(function)) {
    if (local->getName().starts_with(".") || local->getName().starts_with("kernel_args")) continue;
    if (llvm::PointerMayBeCaptured(local, true)) locals.insert(local);
  }
  return locals;
}

void announceLocals(llvm::Function& function, const Locals& locals, Hooks& hooks) {
  if (locals.empty()) return;
  keepApart(locals.getArrayRef());
  BuilderAt entry(gatherLocals(function));
  llvm::Value* mark = hooks.call(entry, "enter", {}, entry.getInt64Ty());
  for (llvm::AllocaInst* local : locals) {
    BuilderAt builder(local->isStaticAlloca() ? &*entry.GetInsertPoint() : local->getNextNode());
    hooks.call(builder, "local",
               {local, emitBytes(builder, *local), hooks.siteWithNoLine(variableName(*local))});
  }
  for (llvm::Instruction* exit : exitsOf(function)) {
    BuilderAt builder(exit);
    hooks.call(builder, "leave", {mark});
  }
}

// The checks keep a `simd` loop from being vectorised, which LLVM would warn of.
void dropVectorRequests(llvm::Function& function) {
  llvm::DenseMap<llvm::MDNode*, llvm::MDNode*> plain;
  for (llvm::BasicBlock& block : function) {
    llvm::MDNode* loop = block.getTerminator()->getMetadata(llvm::LLVMContext::MD_loop);
    if (!loop) continue;
    if (!plain.contains(loop))
      plain[loop] = llvm::makePostTransformationMetadata(
          function.getContext(), loop, {"llvm.loop.vectorize.", "llvm.loop.interleave."}, {});
    block.getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, plain[loop]);
  }
}

void instrumentFunction(llvm::Function& function, Hooks& hooks) {
  Locals locals = mappableLocals(function);
  std::vector<Access> accesses = findAccesses(function, [&](const llvm::Value& object) {
    if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(&object))
      return isUsersVariable(*global) && !global->isConstant();
    return llvm::is_contained(locals, &object);
  });
  for (llvm::CallBase* call : callsIn(function)) noteHostCall(*call, hooks);
  announceLocals(function, locals, hooks);
  InlineCheck check(function, false);
  for (const Access& access : accesses) {
    if (access.pointer->getType()->getPointerAddressSpace() != 0) continue;
    BuilderAt builder(check.guard(access));
    hooks.call(builder, "host",
               {access.pointer, builder.CreateZExtOrTrunc(access.bytes, builder.getInt64Ty()),
                hooks.site(*access.instruction, variableName(*access.pointer), access.flags)});
  }
  dropVectorRequests(function);
  // The front end's promises about memory did not allow for the checks.
  function.removeFnAttr(llvm::Attribute::Memory);
}

llvm::Constant* arrayOf(llvm::ArrayRef<llvm::Constant*> items, Hooks& hooks) {
  if (items.empty())
    return llvm::ConstantPointerNull::get(
        llvm::PointerType::getUnqual(hooks.module().getContext()));
  return hooks.constant(
      llvm::ConstantArray::get(llvm::ArrayType::get(items[0]->getType(), items.size()), items));
}

// Naming a function of a comdat here would stop the linker from dropping its duplicates. Other
// files have their own copy of such a function, and do not ask about it.
void announceFile(llvm::Module& module, Hooks& hooks) {
  llvm::IRBuilder<> builder(module.getContext());
  std::vector<llvm::Constant*> variables, functions;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.isDeclarationForLinker() || !isUsersVariable(variable)) continue;
    if (variable.hasComdat() && variable.hasLocalLinkage()) continue;
    uint64_t bytes = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    variables.push_back(llvm::ConstantStruct::getAnon(
        {&variable, builder.getInt64(bytes), hooks.siteWithNoLine(variableName(variable))}));
  }
  for (llvm::Function& function : module)
    if (!function.isDeclarationForLinker() && !function.hasComdat() &&
        (!function.hasLocalLinkage() || function.hasAddressTaken()))
      functions.push_back(&function);

  llvm::Function* constructor = llvm::createSanitizerCtor(module, "ferry.check.file");
  builder.SetInsertPoint(constructor->getEntryBlock().getTerminator());
  hooks.call(builder, "file",
             {builder.getInt32(abi::check::kVersion), arrayOf(variables, hooks),
              builder.getInt64(variables.size()), arrayOf(functions, hooks),
              builder.getInt64(functions.size())});
  llvm::appendToGlobalCtors(module, constructor, 1);
}

}  // namespace

void instrumentHost(llvm::Module& module) {
  Hooks hooks(module);
  for (llvm::Function& function : module)
    if (isUsersCode(function)) instrumentFunction(function, hooks);
  announceTasks(module, hooks);
  if (llvm::Function* main = module.getFunction("main"); main && !main->isDeclaration()) {
    BuilderAt builder(gatherLocals(*main));
    hooks.call(builder, "main", {});
  }
  announceFile(module, hooks);
}

}  // namespace ferry::passes::checker
