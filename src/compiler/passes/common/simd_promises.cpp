// Takes loops whose metadata promises LLVM that no iteration depends on another, and gives the same
// loops without the promise, where it may be false. The header says when that is.
#include "compiler/passes/common/simd_promises.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>

namespace ferry::passes {
namespace {

constexpr llvm::StringLiteral kPromise = "llvm.loop.parallel_accesses";
constexpr llvm::StringLiteral kRequest = "llvm.loop.vectorize.enable";

std::vector<llvm::Loop*> loopsWithPromise(const llvm::LoopInfo& loops) {
  std::vector<llvm::Loop*> found;
  for (llvm::Loop* loop : loops.getLoopsInPreorder())
    if (llvm::findOptionMDForLoop(loop, kPromise)) found.push_back(loop);
  return found;
}

void dropOptions(llvm::Loop& loop, llvm::ArrayRef<llvm::StringRef> names) {
  loop.setLoopID(llvm::makePostTransformationMetadata(loop.getHeader()->getContext(),
                                                      loop.getLoopID(), names, {}));
}

// Whether the place may be one that this function made, or be reached from one, as the data of a
// Fortran descriptor is.
bool mayBeOwnMemory(const llvm::Value* address) {
  llvm::SmallSetVector<const llvm::Value*, 8> addresses;
  addresses.insert(address);
  for (size_t index = 0; index < addresses.size(); index++) {
    llvm::SmallVector<const llvm::Value*> objects;
    llvm::getUnderlyingObjects(addresses[index], objects, nullptr, 0);
    for (const llvm::Value* object : objects) {
      if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(object))
        addresses.insert(load->getPointerOperand());
      else if (llvm::isa<llvm::AllocaInst, llvm::CallBase, llvm::ExtractValueInst>(object))
        return true;
    }
  }
  return false;
}

bool writesOwnMemory(const llvm::BasicBlock* block) {
  return llvm::any_of(*block, [](const llvm::Instruction& instruction) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    return store && mayBeOwnMemory(store->getPointerOperand());
  });
}

}  // namespace

void withdrawSimdPromises(llvm::Function& function) {
  if (function.isDeclaration()) return;
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  for (llvm::Loop* loop : loopsWithPromise(loops)) dropOptions(*loop, {kPromise, kRequest});
}

void withdrawAllSimdPromises(llvm::Module& module, Context& /*context*/) {
  for (llvm::Function& function : module) withdrawSimdPromises(function);
}

void withdrawFalseSimdPromises(llvm::Module& module, Context& /*context*/) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    llvm::DominatorTree dominators(function);
    llvm::LoopInfo loops(dominators);
    for (llvm::Loop* loop : loopsWithPromise(loops))
      if (llvm::any_of(loop->blocks(), writesOwnMemory)) dropOptions(*loop, {kPromise});
  }
}

}  // namespace ferry::passes
