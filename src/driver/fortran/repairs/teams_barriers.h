#pragma once

namespace llvm {
class Module;
}

namespace ferry::driver {

// Flang's host code ends a teams reduction with a barrier. There libomp waits for the team's other
// threads, which run only in parallel regions. The reduction has its own wait, so the barrier goes.
void dropTeamsBarriers(llvm::Module& host);

}  // namespace ferry::driver
