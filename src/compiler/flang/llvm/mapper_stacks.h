#pragma once

namespace llvm {
class Module;
}

namespace ferry::flang {

// Flang's mappers take new stack space for each element, and so overflow on a large array.
void repairMapperStacks(llvm::Module& host);

}  // namespace ferry::flang
