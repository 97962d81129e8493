#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Function.h>

#include <string>

namespace ferry::passes::cpu {

// The symbols of a part, each with whether it has the definition.
using Symbols = llvm::MapVector<llvm::GlobalValue*, bool>;

// The bitcode of a module with just these. It shows as little as can be of the rest of the program.
std::string extractPart(llvm::Function& root, const Symbols& symbols, bool is_kernel);

}  // namespace ferry::passes::cpu
