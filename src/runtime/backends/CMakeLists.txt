ferry_add_library(ferry_backends ferry_hal Threads::Threads ${CMAKE_DL_LIBS})
