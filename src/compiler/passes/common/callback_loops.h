#pragma once

#include <llvm/IR/Constants.h>
#include <llvm/IR/InstrTypes.h>

#include "abi/callback_loops.h"

namespace ferry::passes {

// Of one of Flang's calls that run a loop.
inline bool hasNowait(const llvm::CallBase& loop) {
  const auto* flags = llvm::dyn_cast<llvm::ConstantInt>(loop.getArgOperand(loop.arg_size() - 1));
  return flags && flags->equalsInt(abi::kLoopHasNowait);
}

}  // namespace ferry::passes
