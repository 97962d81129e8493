#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// Flang puts an automatic array on the stack whatever its size, and uses what `allocate` gets from
// the heap without a look at it. This takes a large automatic array from the heap, and stops the
// program at its line when the heap is full.
void guardLargeBlocks(llvm::Module& device, bool is_gpu);

}  // namespace ferry::flang
