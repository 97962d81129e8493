// What a report needs to know of an access in order to give advice that works.
#pragma once

#include <llvm/IR/Instruction.h>

namespace ferry::passes::checker {

// Flags of abi::check::Site: whether the value is a pointer, and for the read and the write of a
// statement such as `x += y` or `x = fmax(x, y)`, its operator.
uint32_t adviceFlags(const llvm::Instruction& access);

}  // namespace ferry::passes::checker
