# ferry-flang, which ferry-fc runs on each source. It is the only program that links Flang.
add_library(ferry_flang_libraries INTERFACE)
set(archives)
foreach(name flangFrontend flangPasses FortranLower FortranSemantics FortranEvaluate FortranParser
             FortranDecimal FortranSupport FortranUtils FlangOpenMPTransforms HLFIRTransforms
             HLFIRDialect FIRTransforms FIRCodeGen FIRCodeGenDialect FIRBuilder FIRAnalysis
             FIRSupport FIRDialect FIRDialectSupport FIROpenACCSupport FIROpenACCAnalysis
             FIROpenACCTransforms FIROpenMPSupport CUFDialect CUFAttrs MIFDialect)
  list(APPEND archives "${FERRY_LLVM_ROOT}/lib/lib${name}.a")
endforeach()
target_link_libraries(ferry_flang_libraries INTERFACE ${archives} "${FERRY_LLVM_ROOT}/lib/libMLIR.so"
                      "${FERRY_LLVM_ROOT}/lib/libclang-cpp.so" ferry_llvm)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  target_link_libraries(ferry_flang_libraries INTERFACE quadmath)
endif()
target_compile_definitions(ferry_flang_libraries INTERFACE FLANG_LITTLE_ENDIAN=1)

# The time goes inside those libraries, and their headers are slow to compile.
function(ferry_add_flang_part folder level)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(ferry_flang_${folder} OBJECT ${sources})
  target_link_libraries(ferry_flang_${folder} PRIVATE ferry_flang_libraries fmt::fmt)
  target_compile_options(ferry_flang_${folder} PRIVATE ${level})
endfunction()

ferry_add_flang_part(step -O0)
ferry_add_flang_part(tree -O0)
ferry_add_flang_part(fir -O0)
file(GLOB sources CONFIGURE_DEPENDS llvm/*.cpp)
add_library(ferry_flang_llvm OBJECT ${sources})
target_link_libraries(ferry_flang_llvm PRIVATE ferry_passes)

# The headers of Flang's semantics do not compile as C++20.
set_target_properties(ferry_flang_step PROPERTIES CXX_STANDARD 17)

add_executable(ferry-flang main.cpp)
target_compile_options(ferry-flang PRIVATE -O0)
target_link_libraries(ferry-flang PRIVATE ferry_flang_step ferry_flang_tree ferry_flang_fir
                      ferry_flang_llvm ferry_passes ferry_flang_libraries)
target_link_options(ferry-flang PRIVATE -Wl,--discard-all)
set_target_properties(ferry-flang PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${FERRY_RESOURCE_DIR}")
