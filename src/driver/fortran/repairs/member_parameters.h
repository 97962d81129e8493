#pragma once

namespace llvm {
class Module;
}

namespace ferry::driver {

// For `is_device_ptr` of a c_ptr under unified memory, Flang marks both the variable and its one
// member as parameters of the kernel, which takes only the first.
void repairMemberParameters(llvm::Module& host);

}  // namespace ferry::driver
