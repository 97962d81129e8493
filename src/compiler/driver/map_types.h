#pragma once

#include <cstdint>
#include <functional>
#include <span>

namespace llvm {
class Module;
}

namespace ferry::driver {

// Lets `rewrite` change the map types of each directive in a host module.
void rewriteMapTypes(llvm::Module& host, const std::function<void(std::span<uint64_t>)>& rewrite);

}  // namespace ferry::driver
