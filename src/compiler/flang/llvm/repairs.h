// What is left to correct in LLVM IR, because Flang gets it wrong in the translation to it. Each
// repair has a file here, and a test in test/compiler/flang that fails once Flang no longer needs
// it.
#pragma once

#include "abi/arch.h"
#include "compiler/flang/facts.h"

namespace llvm {
class Module;
}

namespace ferry::flang {

void repairHost(llvm::Module& host, const Facts& facts);
void repairDevice(llvm::Module& device, const abi::Arch& arch, const Facts& facts);

}  // namespace ferry::flang
