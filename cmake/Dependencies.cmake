find_package(Threads REQUIRED)
find_package(nlohmann_json REQUIRED)
if(CMAKE_CROSSCOMPILING)
  add_library(fmt::fmt INTERFACE IMPORTED)
  target_link_libraries(fmt::fmt INTERFACE "${FERRY_RESOURCE_DIR}/libfmt.so.9")
  return()
endif()
find_package(fmt REQUIRED)

# Only the compiler side links this: its headers are slow to compile and its library slow to load.
find_library(FERRY_LLVM_LIBRARY LLVM HINTS "${FERRY_LLVM_ROOT}/lib" NO_DEFAULT_PATH REQUIRED)
add_library(ferry_llvm INTERFACE)
target_include_directories(ferry_llvm SYSTEM INTERFACE "${FERRY_LLVM_ROOT}/include")
target_link_libraries(ferry_llvm INTERFACE "${FERRY_LLVM_LIBRARY}")
