# Finding the toolchain needs no LLVM library, so that `ferry doctor` can share it.
ferry_add_library(ferry_toolchain ferry_abi)
target_compile_definitions(ferry_toolchain PRIVATE FERRY_LLVM_ROOT="${FERRY_LLVM_ROOT}"
                                                   FERRY_RESOURCE_SUBDIR="${FERRY_RESOURCE_SUBDIR}")
