# Finding the toolchain needs no LLVM library, so that `ferry doctor` can share it.
add_library(ferry_toolchain STATIC toolchain.cpp native_gpus.cpp)
target_link_libraries(ferry_toolchain PUBLIC ferry_abi)
target_compile_definitions(ferry_toolchain PRIVATE FERRY_LLVM_ROOT="${FERRY_LLVM_ROOT}"
                                                   FERRY_RESOURCE_SUBDIR="${FERRY_RESOURCE_SUBDIR}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/driver/(main|toolchain|native_gpus|plugin/.*)\\.cpp$")
add_library(ferry_driver STATIC ${sources})
target_link_libraries(ferry_driver PUBLIC ferry_toolchain ferry_codegen Threads::Threads)
target_link_libraries(ferry_driver PRIVATE nlohmann_json::nlohmann_json)

# One program; the name that it is run by picks the language.
add_executable(ferry-cc main.cpp)
target_link_libraries(ferry-cc PRIVATE ferry_driver)
target_compile_definitions(ferry-cc PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
file(MAKE_DIRECTORY "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}")
foreach(name ferry-c++ ferry-fc)
  file(CREATE_LINK ferry-cc "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/${name}" SYMBOLIC)
endforeach()
file(MAKE_DIRECTORY "${FERRY_RESOURCE_DIR}/linker")
foreach(name ld ld.bfd ld.gold ld.lld ld.mold)
  file(CREATE_LINK ../../../bin/ferry-cc "${FERRY_RESOURCE_DIR}/linker/${name}" SYMBOLIC)
endforeach()

configure_file(include/omp.h "${FERRY_RESOURCE_DIR}/include/omp.h" COPYONLY)

add_subdirectory(plugin)
