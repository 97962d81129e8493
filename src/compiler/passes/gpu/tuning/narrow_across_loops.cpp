// Takes a 32-bit index that is widened once, for addresses before and after a loop, and widens it
// again after the loop. Only one register is then held through the loop, where there were two:
//
//   w = (long)i; s = x[w]; LOOP; z[w] = s;    ->    s = x[(long)i]; LOOP; z[(long)i] = s;
#include "compiler/passes/gpu/tuning/narrow_across_loops.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include "compiler/passes/gpu/ir_tools.h"

namespace ferry::passes {

void keepIndicesNarrowAcrossLoops(llvm::Function& kernel) {
  llvm::DominatorTree dominators(kernel);
  llvm::LoopInfo loops(dominators);
  for (llvm::CastInst* wide : instructionsIn<llvm::CastInst>(kernel)) {
    if (!llvm::isa<llvm::SExtInst, llvm::ZExtInst>(wide) || !wide->getSrcTy()->isIntegerTy(32))
      continue;
    const llvm::Loop* level = loops.getLoopFor(wide->getParent());
    std::vector<llvm::GetElementPtrInst*> later;
    auto is_plain_address = [&](llvm::User* user) {
      auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
      if (!address || loops.getLoopFor(address->getParent()) != level) return false;
      auto lies_between = [&](const llvm::Loop* loop) {
        return dominators.dominates(wide, loop->getHeader()) &&
               dominators.dominates(loop->getHeader(), address->getParent());
      };
      if (llvm::any_of(level ? level->getSubLoops() : loops.getTopLevelLoops(), lies_between))
        later.push_back(address);
      return true;
    };
    if (!llvm::all_of(wide->users(), is_plain_address)) continue;
    for (llvm::GetElementPtrInst* address : later) {
      llvm::IRBuilder<> builder(address);
      // The freeze keeps the code generator from seeing the same value.
      llvm::Value* index = builder.CreateFreeze(wide->getOperand(0));
      address->replaceUsesOfWith(wide,
                                 builder.CreateCast(wide->getOpcode(), index, wide->getType()));
    }
  }
}

}  // namespace ferry::passes
