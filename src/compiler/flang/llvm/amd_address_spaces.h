#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// Turns Flang's IR for NVIDIA, where everything is in one address space, into IR for AMD, where
// locals and globals have their own. Flang's own IR for AMD mixes those up, and is invalid for
// `sections` and under unified shared memory, among others.
void portToAmd(llvm::Module& gpu);

// A kernel with no `thread_limit` has NVIDIA's default bound. This gives it AMD's.
void useAmdTeamSize(llvm::Module& gpu);

}  // namespace ferry::flang
