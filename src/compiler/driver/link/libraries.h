// The link's part in sharing device code between shared libraries: see abi/sharing.h.
#pragma once

#include <span>

#include "compiler/codegen/registration.h"
#include "compiler/driver/link/inputs.h"

namespace ferry::driver {

// What the libraries of a link have for one architecture, in the linker's order.
std::vector<codegen::Lender> lendersFor(const abi::Arch& arch, const LinkInputs& inputs);

// What a program or library whose images these are, one for each of `archs`, lends and borrows.
codegen::Sharing describeSharing(std::span<const codegen::LinkedImage> images,
                                 std::span<const abi::Arch> archs, const LinkInputs& inputs);

// Under --as-needed the linker would drop a library that only device code uses.
void keepLenders(Job& link, const codegen::Sharing& sharing, const LinkInputs& inputs);

}  // namespace ferry::driver
