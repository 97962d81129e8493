#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// Flang's host code for a reduction among teams has two faults. It ends with a barrier, at which
// libomp waits for threads that run only in parallel regions. And in a combined loop it reduces
// only within each team, so that the teams race for the variable.
void repairTeamsReductions(llvm::Module& host);

}  // namespace ferry::flang
