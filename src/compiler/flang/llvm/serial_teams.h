#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// When the `if` clause of `teams distribute parallel do` is false, Flang's host code serialises the
// parallel region, and libomp then aborts at the loop. This gives the region one thread instead.
void repairSerialTeams(llvm::Module& host);

}  // namespace ferry::flang
