find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

# Only the compiler side links this: its headers are slow to compile and its library slow to load.
find_library(FERRY_LLVM_LIBRARY LLVM HINTS "${FERRY_LLVM_ROOT}/lib" NO_DEFAULT_PATH REQUIRED)
add_library(ferry_llvm INTERFACE)
target_include_directories(ferry_llvm SYSTEM INTERFACE "${FERRY_LLVM_ROOT}/include")
target_link_libraries(ferry_llvm INTERFACE "${FERRY_LLVM_LIBRARY}")
