ferry_add_library(ferry_backends ferry_hal Threads::Threads ${CMAKE_DL_LIBS})
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "aarch64")
  target_compile_definitions(ferry_backends PUBLIC LITTLEENDIAN_CPU)  # hsa.h knows it only of x86
endif()
