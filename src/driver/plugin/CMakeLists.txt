# Clang loads this, and has already loaded the libraries that it calls.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ferry_clang_plugin MODULE ${sources})
target_include_directories(ferry_clang_plugin SYSTEM PRIVATE "${FERRY_LLVM_ROOT}/include")
# Clang has no public way to change a map clause or to wrap a pragma's handler. The code is small
# and its headers are not, so it is built unoptimised.
target_compile_options(ferry_clang_plugin PRIVATE -fno-access-control -O0)
target_precompile_headers(ferry_clang_plugin PRIVATE <clang/AST/StmtOpenMP.h> <clang/Sema/Sema.h>
                          <clang/Frontend/CompilerInstance.h> <clang/Lex/Preprocessor.h>)
set_target_properties(ferry_clang_plugin PROPERTIES OUTPUT_NAME ferry-clang-plugin)
add_dependencies(ferry-cc ferry_clang_plugin)
