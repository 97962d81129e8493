// The front ends' own list of what they offloaded: !omp_offload.info.
#pragma once

#include <llvm/IR/Module.h>

#include <map>
#include <string>
#include <vector>

namespace ferry::passes {

std::vector<std::string> declareTargetVariables(const llvm::Module& module);

// Gives kernels and declare-target variables new names, by which the host can then find them.
void renameOffloaded(llvm::Module& module, const std::map<std::string, std::string>& renames);

}  // namespace ferry::passes
