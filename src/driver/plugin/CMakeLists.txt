# Clang loads this, and has already loaded the libraries that it calls.
add_library(ferry_clang_plugin MODULE dispatch.cpp self_maps.cpp)
target_include_directories(ferry_clang_plugin SYSTEM PRIVATE "${FERRY_LLVM_ROOT}/include")
# A map clause has no public way to change its type. The code is tiny, and its headers are not.
target_compile_options(ferry_clang_plugin PRIVATE -fno-access-control -O0)
set_target_properties(ferry_clang_plugin PROPERTIES OUTPUT_NAME ferry-clang-plugin)
add_dependencies(ferry-cc ferry_clang_plugin)
