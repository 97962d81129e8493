# Clang loads this, and has already loaded the libraries that it calls.
add_library(ferry_clang_interface INTERFACE)
target_include_directories(ferry_clang_interface SYSTEM INTERFACE "${FERRY_LLVM_ROOT}/include")
# Clang has no public way to change a map clause or to wrap a pragma's handler.
target_compile_options(ferry_clang_interface INTERFACE -fno-access-control)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ferry_clang_plugin MODULE ${sources})
target_link_libraries(ferry_clang_plugin PRIVATE ferry_clang_interface fmt::fmt)
set_target_properties(ferry_clang_plugin PROPERTIES OUTPUT_NAME ferry-clang-plugin)
