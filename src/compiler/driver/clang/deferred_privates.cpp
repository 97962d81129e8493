// The task's body looks like this, and its call of the host version has the right addresses:
//
//   arguments.bases = ...; arguments.types = ...;
//   if (__tgt_target_kernel(..., &arguments)) host_version(parameters...);
#include "compiler/driver/clang/deferred_privates.h"

#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <algorithm>
#include <bit>
#include <cstddef>

#include "abi/kernel_name.h"
#include "abi/offload.h"

namespace ferry::driver {
namespace {

using abi::KernelArguments;

// What was last stored in the field at that offset of the launch's KernelArguments.
llvm::Value* field(llvm::CallBase& launch, size_t offset) {
  const llvm::Value* arguments = launch.getArgOperand(launch.arg_size() - 1);
  for (llvm::Instruction* at = &launch; at; at = at->getPrevNode())
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(at))
      if (store->getPointerOperand()->getPointerOffsetFrom(arguments, launch.getDataLayout()) ==
          static_cast<int64_t>(offset))
        return store->getValueOperand();
  return nullptr;
}

bool isDeferred(llvm::CallBase& launch) {
  auto* flags =
      llvm::dyn_cast_or_null<llvm::ConstantInt>(field(launch, offsetof(KernelArguments, flags)));
  return flags && (flags->getZExtValue() & KernelArguments::kNowait);
}

std::vector<uint64_t> mapTypes(llvm::CallBase& launch) {
  auto* table =
      llvm::dyn_cast_or_null<llvm::GlobalVariable>(field(launch, offsetof(KernelArguments, types)));
  std::vector<uint64_t> types;
  if (auto* data =
          table ? llvm::dyn_cast<llvm::ConstantDataArray>(table->getInitializer()) : nullptr)
    for (uint64_t index = 0; index < data->getNumElements(); index++)
      types.push_back(data->getElementAsInteger(index));
  return types;
}

llvm::CallBase* hostVersionCall(llvm::CallBase& launch) {
  for (llvm::BasicBlock* next : llvm::successors(launch.getParent()))
    for (llvm::Instruction& instruction : *next)
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction))
        if (call->getCalledOperand()->getName().starts_with(abi::kKernelPrefix)) return call;
  return nullptr;
}

// An item with members has to stay where they are.
bool isPlainCopy(const std::vector<uint64_t>& types, size_t item) {
  using namespace abi::map;
  auto is_member = [&](uint64_t type) { return type >> std::countr_zero(kMemberOf) == item + 1; };
  return (types[item] & (kPrivate | kTo | kAttach | kLiteral)) == (kPrivate | kTo) &&
         std::ranges::none_of(types, is_member);
}

void repair(llvm::CallBase& launch) {
  llvm::CallBase* host_version = hostVersionCall(launch);
  if (!host_version) return;
  std::vector<uint64_t> types = mapTypes(launch);
  llvm::DominatorTree dominators(*launch.getFunction());
  llvm::IRBuilder<> builder(&launch);
  unsigned parameter = 0;
  for (size_t item = 0; item < types.size() && parameter < host_version->arg_size(); item++) {
    if (!(types[item] & abi::map::kKernelParameter)) continue;
    llvm::Value* copy = host_version->getArgOperand(parameter++);
    if (!isPlainCopy(types, item)) continue;
    // A C++ reference is read only on the way to the host version.
    auto* load = llvm::dyn_cast<llvm::LoadInst>(copy);
    if (load && !dominators.dominates(load, &launch) &&
        dominators.dominates(load->getPointerOperand(), &launch))
      copy = builder.Insert(load->clone());
    if (!dominators.dominates(copy, &launch)) continue;
    for (size_t array : {offsetof(KernelArguments, bases), offsetof(KernelArguments, begins)})
      builder.CreateStore(
          copy, builder.CreateConstGEP1_64(builder.getPtrTy(), field(launch, array), item));
  }
}

}  // namespace

void launchWithTaskCopies(llvm::Module& host) {
  llvm::Function* entry = host.getFunction("__tgt_target_kernel");
  if (!entry) return;
  for (llvm::User* user : entry->users())
    if (auto* launch = llvm::dyn_cast<llvm::CallBase>(user); launch && isDeferred(*launch))
      repair(*launch);
}

}  // namespace ferry::driver
