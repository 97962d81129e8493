#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstrTypes.h>

namespace ferry::passes::sim {

using Functions = llvm::SmallSetVector<llvm::Function*, 4>;

// The defined functions that a call may enter: through a pointer, each of its type whose address
// is taken.
Functions calleesOf(llvm::CallBase& call);
Functions calleesOf(llvm::Function& function);

// A function and all that it may call, directly or not.
Functions reachableFrom(llvm::Function& function);

}  // namespace ferry::passes::sim
