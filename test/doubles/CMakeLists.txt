# Stand-ins for the vendors' libraries: see docs/backends.md. They land in this folder of the build
# tree, for LD_LIBRARY_PATH, and have no SONAME, so that a test can load one beside the real thing.
find_library(FERRY_ELF_LIBRARY elf REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS common/*.cpp)
add_library(double_common STATIC ${sources})
target_include_directories(double_common PUBLIC "${PROJECT_SOURCE_DIR}/test")
target_link_libraries(double_common PUBLIC ferry_backends "${FERRY_ELF_LIBRARY}")
target_compile_options(double_common PUBLIC -O0)

function(ferry_add_double folder library)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(${folder}_double MODULE ${sources})
  target_link_libraries(${folder}_double PRIVATE double_common)
  target_link_options(${folder}_double PRIVATE -Wl,--no-undefined -Wl,-Bsymbolic)
  set_target_properties(${folder}_double PROPERTIES OUTPUT_NAME ${library} SUFFIX ".so.1"
                        LIBRARY_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
endfunction()

ferry_add_double(cuda cuda)
ferry_add_double(hsa hsa-runtime64)
target_link_libraries(hsa_double PRIVATE nlohmann_json::nlohmann_json)
