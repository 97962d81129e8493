#pragma once

#include <llvm/IR/Module.h>

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <string>

namespace ferry::driver {

// Tells this object from all that it can be linked with, and outlasts most edits of its source, so
// that a link can reuse device code. `bitcode` is the module's.
uint32_t tagOfObject(const llvm::Module& host, std::string_view bitcode);

// The runtime pairs the host's kernels and variables with a device's by name, and the front ends
// get that wrong for what is private to a file:
//
//  - A kernel is named after its source file and function. Two objects that each have a local
//    function of one name from one file (a header's static function, a template's instance for a
//    local lambda, a source compiled twice) end up sharing one kernel.
//  - A declare-target variable that is static or hidden gets no entry, so `map(always)` misses it.
//
// This gives those in `host` names that contain `tag`, and entries. Returns the new name for each
// old one, which the device link applies to the file's device code.
std::map<std::string, std::string> nameLocalSymbols(
    llvm::Module& host, std::span<const std::unique_ptr<llvm::Module>> devices, uint32_t tag);

// For unified shared memory: lets device code use those of the file's variables that are not
// `declare target`. See compiler/passes/common/indirect_variables.cpp. Returns their new names
// likewise.
std::map<std::string, std::string> lendHostVariables(
    llvm::Module& host, std::span<const std::unique_ptr<llvm::Module>> devices, uint32_t tag);

}  // namespace ferry::driver
