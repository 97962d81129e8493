#pragma once

#include <filesystem>
#include <span>

#include "compiler/flang/fir/ir.h"

namespace ferry::flang {

// Reads the marks of declared_marks.h from the files of the modules that the source uses, and
// has regions use the device's copy of each scalar that is declared.
void findDeclaredVariables(Unit& unit, std::span<const std::filesystem::path> module_folders);

// Whether it is `declare target`: by itself, through its common block, or in another file's module.
bool isDeclaredForDevices(hlfir::DeclareOp variable, Unit& unit);

}  // namespace ferry::flang
