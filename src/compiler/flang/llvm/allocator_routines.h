#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// omp_lib calls omp_init_allocator by a Fortran name, with arguments by reference. A device has
// only the routine of C.
void callAllocatorRoutinesOfC(llvm::Module& device);

// Defines the function that moves a new allocatable to aligned memory, which `free` still takes.
void defineAlignedMove(llvm::Module& module);

}  // namespace ferry::flang
