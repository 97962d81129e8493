# Clang loads this, and has already loaded the libraries that it calls.
add_library(ferry_clang_interface INTERFACE)
target_include_directories(ferry_clang_interface SYSTEM INTERFACE "${FERRY_LLVM_ROOT}/include")
# Clang's public interface cannot find the handler of `#pragma omp`, or change a checked tree. The
# private members in use, which a move to the next Clang must look at again:
#   Preprocessor::PragmaHandlers                          directives/editor
#   OMPExecutableDirective::Data, OMPChildren::Create     lambda_references, variable_reductions
#   OMPMapClause's type and modifiers                     self_maps
#   OMPLinearClause's lists of expressions                linear_pointers
#   OMPLoopDirective::setPreInits                         slanted_nests
#   getStoredStmts of CapturedStmt and of LambdaExpr      ast_tools, region_names
#   Stmt::DeclRefExprBits, for "names a capture"          clause_variables, dispatch, task_globals
#   Decl::DeclKind                                        task_members
#   TargetInfo::HasFloat128                               long_double
#   TargetInfo::VLASupported                              variable_reductions
target_compile_options(ferry_clang_interface INTERFACE -fno-access-control)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ferry_clang_plugin MODULE ${sources})
target_link_libraries(ferry_clang_plugin PRIVATE ferry_clang_interface fmt::fmt)
set_target_properties(ferry_clang_plugin PROPERTIES OUTPUT_NAME ferry-clang-plugin)
