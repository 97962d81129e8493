#include "compiler/flang/llvm/mapper_stacks.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace ferry::flang {

void repairMapperStacks(llvm::Module& host) {
  for (llvm::Function& mapper : host) {
    if (!mapper.getName().starts_with(".omp_mapper.")) continue;
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(mapper))) {
      auto* local = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (local && !local->isStaticAlloca() && llvm::isa<llvm::Constant>(local->getArraySize()))
        local->moveBefore(mapper.getEntryBlock().begin());
    }
  }
}

}  // namespace ferry::flang
