// The front ends' own list of what they offloaded: !omp_offload.info.
#pragma once

#include <llvm/IR/Module.h>

#include <map>
#include <string>
#include <vector>

namespace ferry::passes {

std::vector<std::string> declareTargetVariables(const llvm::Module& module);
// Those of them that only hold the address of a `declare target indirect` function.
std::vector<std::string> indirectFunctionHolders(const llvm::Module& module);

// These add to the list. An image exports what is on it.
void listVariable(llvm::Module& module, llvm::StringRef name);
void listIndirectFunction(llvm::Module& module, llvm::StringRef holder);

// Whether any function is `declare target indirect`.
bool hasIndirectFunctions(const llvm::Module& module);
// A pointer that came from the host names the host's copy of such a function. This has each call
// through a pointer ask the runtime for the device's, passing `table` first if there is one.
void translateFunctionPointers(llvm::Module& module, llvm::Value* table = nullptr);

// Gives kernels and declare-target variables new names, by which the host can then find them.
void renameOffloaded(llvm::Module& module, const std::map<std::string, std::string>& renames);

}  // namespace ferry::passes
