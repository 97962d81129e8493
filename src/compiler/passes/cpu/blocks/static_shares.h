// The iterations that a static schedule gives to one thread or team, computed in place. The rule is
// that of runtime/backends/cpu/openmp/loops.cpp.
#pragma once

#include <llvm/IR/InstrTypes.h>

namespace ferry::passes::cpu {

// Both take a call of kStaticInit.
bool isAmongTeams(const llvm::CallBase& init);
void expandStaticShare(llvm::CallBase& init, llvm::Value* member, llvm::Value* members);

}  // namespace ferry::passes::cpu
