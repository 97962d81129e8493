if(CMAKE_CROSSCOMPILING)
  set(FERRY_OPENMP_LIBRARY "${FERRY_RESOURCE_DIR}/libomp.so")
endif()
# On arm64, Debian's link in LLVM's folder leads nowhere, and the system's is taken.
find_library(FERRY_OPENMP_LIBRARY omp HINTS "${FERRY_LLVM_ROOT}/lib" REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ferry_runtime SHARED ${sources})
set_target_properties(ferry_runtime PROPERTIES OUTPUT_NAME ferry)
target_link_libraries(ferry_runtime PRIVATE ferry_mapping ferry_backends ferry_listeners
                                            "${FERRY_OPENMP_LIBRARY}")
# Its threads and the device's memory outlive a plug-in that brought it in.
target_link_options(ferry_runtime PRIVATE -Wl,-z,nodelete -Wl,-z,defs)
