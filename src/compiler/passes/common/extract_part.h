// What splitting a program into parts takes, for cpu and for GPUs alike.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/Function.h>

#include <string>

namespace ferry::passes {

// The symbols of a part, each with whether it has the definition.
using Symbols = llvm::MapVector<llvm::GlobalValue*, bool>;

// All that the root refers to, and so on through the symbols that `enter` picks.
Symbols symbolsUsedBy(llvm::Function& root, llvm::function_ref<bool(llvm::GlobalValue&)> enter);

// Whether no program could tell it from a copy.
bool isCopiedConstant(const llvm::GlobalValue& symbol);

// Lets the parts reach a symbol that the module keeps.
void shareWithParts(llvm::GlobalValue& symbol);

// Without the file's number, the line, and the numbers that make names unique in the whole program.
std::string steadyName(llvm::StringRef name);

// The functions that are called from outside a part, each with its name there.
using Roots = llvm::MapVector<llvm::GlobalValue*, std::string>;

// The bitcode of a module with just these. It shows as little as can be of the rest of the program.
std::string extractPart(const Roots& roots, const Symbols& symbols);

}  // namespace ferry::passes
