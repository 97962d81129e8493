ferry_add_library(ferry_backends ferry_hal Threads::Threads ${CMAKE_DL_LIBS})
target_link_libraries(ferry_backends PRIVATE nlohmann_json::nlohmann_json)
