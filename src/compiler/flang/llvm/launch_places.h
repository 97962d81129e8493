#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// Flang tells the runtime where a target region is only if the region has a loop or another clause
// to evaluate. This gives the other launches their file and line.
void repairLaunchPlaces(llvm::Module& host);

}  // namespace ferry::flang
