ferry_add_library(ferry_listeners ferry_profile ${CMAKE_DL_LIBS})
