# Precompiled headers, which spare each file the parsing of the libraries that most of them use.
# All are declared here, since clang-tidy needs them built.
add_custom_target(precompiled_headers)

set(standard_headers <fmt/core.h> <algorithm> <array> <atomic> <condition_variable> <filesystem>
    <functional> <map> <memory> <mutex> <optional> <span> <string> <thread> <unordered_map> <vector>)
set(llvm_headers <llvm/Analysis/LoopInfo.h> <llvm/Analysis/ValueTracking.h> <llvm/IR/IRBuilder.h>
    <llvm/IR/DebugInfoMetadata.h> <llvm/IR/Dominators.h>
    <llvm/IR/InstIterator.h> <llvm/IR/IntrinsicInst.h>
    <llvm/IR/Module.h> <llvm/IR/PatternMatch.h> <llvm/Target/TargetMachine.h>
    <llvm/Transforms/Utils/BasicBlockUtils.h> <llvm/Transforms/Utils/Cloning.h>)

# One header, compiled once, for targets that are all given the same optimisation level.
function(ferry_share_precompiled name level)
  cmake_parse_arguments(PARSE_ARGV 2 arg "" "" "HEADERS;LIBRARIES;TARGETS")
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT EXCLUDE_FROM_ALL "${PROJECT_BINARY_DIR}/${name}.cpp")
  target_link_libraries(${name} PRIVATE fmt::fmt ${arg_LIBRARIES})
  target_precompile_headers(${name} PRIVATE ${standard_headers} ${arg_HEADERS})
  target_compile_options(${name} PRIVATE ${level})
  add_dependencies(precompiled_headers ${name})
  foreach(target IN LISTS arg_TARGETS)
    target_compile_options(${target} PRIVATE ${level} -fPIC)
    target_precompile_headers(${target} REUSE_FROM ${name})
  endforeach()
endfunction()

ferry_share_precompiled(ferry_standard_headers ""
    TARGETS ferry_abi ferry_backends ferry_checker ferry_events ferry_hal ferry_listeners
            ferry_profile ferry_runtime ferry_support)
if(CMAKE_CROSSCOMPILING)
  return()
endif()
# The compiler spends its time inside libLLVM, and gains nothing from more than -O1.
ferry_share_precompiled(ferry_llvm_headers -O1 HEADERS ${llvm_headers} LIBRARIES ferry_llvm
    TARGETS ferry_codegen ferry_driver ferry_flang_llvm ferry_passes ferry-opt)
# The front ends' code is small and their headers are not, so it is built unoptimised.
ferry_share_precompiled(ferry_clang_headers -O0
    HEADERS <clang/AST/StmtOpenMP.h> <clang/Frontend/CompilerInstance.h>
            <clang/Lex/Preprocessor.h> <clang/Sema/Sema.h>
    LIBRARIES ferry_clang_interface TARGETS ferry_clang_plugin)
ferry_share_precompiled(ferry_tree_headers -O0 HEADERS <flang/Parser/parse-tree.h> <fmt/format.h>
    LIBRARIES ferry_flang_libraries TARGETS ferry_flang_tree)
ferry_share_precompiled(ferry_fir_headers -O0
    HEADERS <flang/Optimizer/Builder/FIRBuilder.h> <flang/Optimizer/Builder/HLFIRTools.h>
            <flang/Optimizer/HLFIR/HLFIROps.h> <mlir/Dialect/OpenMP/OpenMPDialect.h>
            <mlir/IR/IRMapping.h> <fmt/format.h> <ranges>
    LIBRARIES ferry_flang_libraries TARGETS ferry_flang_fir)
if(FERRY_TESTS)
  find_package(GTest REQUIRED)
  get_property(gtests GLOBAL PROPERTY FERRY_GTESTS)
  ferry_share_precompiled(ferry_test_headers -O0 HEADERS <gmock/gmock.h> LIBRARIES GTest::gmock
      TARGETS ${gtests} double_common cuda_double hsa_double)
endif()
