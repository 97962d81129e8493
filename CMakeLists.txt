cmake_minimum_required(VERSION 3.25)

# The device runtime is bitcode for this Clang, so the same Clang builds everything.
set(FERRY_LLVM_ROOT "/usr/lib/llvm-22" CACHE PATH "Where LLVM 22 is installed")
set(CMAKE_C_COMPILER "${FERRY_LLVM_ROOT}/bin/clang")
set(CMAKE_CXX_COMPILER "${FERRY_LLVM_ROOT}/bin/clang++")
project(Ferry VERSION 0.1.0 DESCRIPTION "OpenMP target-offload toolchain" LANGUAGES C CXX)

include(cmake/Settings.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)
include(cmake/Bitcode.cmake)

if(CMAKE_CROSSCOMPILING)  # see cmake/ArmRuntime.cmake
  foreach(folder support abi device runtime)
    add_subdirectory(src/${folder})
  endforeach()
else()
  add_subdirectory(src)
  add_subdirectory(scripts/tidy)
  include(cmake/Install.cmake)
  option(FERRY_TESTS "Build the tests" ON)
endif()

if(FERRY_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()

include(cmake/Precompiled.cmake)
