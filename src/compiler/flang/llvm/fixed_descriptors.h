// A region that only reads an array's descriptor can take it as kernel arguments: see
// compiler/passes/fortran/descriptor_arguments.h. Only FIR can tell which parameters those are, so
// fir/fixed_descriptors.cpp passes each to one of these functions, with its rank.
#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// A function takes the descriptor's address either way, but FIR cannot convert between the two.
inline constexpr char kFixedBox[] = "__ferry_fixed_box";
inline constexpr char kFixedReference[] = "__ferry_fixed_reference";

// Turns those calls into attributes of the kernels' parameters.
void labelFixedDescriptors(llvm::Module& device);

}  // namespace ferry::flang
