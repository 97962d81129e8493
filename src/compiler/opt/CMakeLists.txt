# For work on Ferry itself, so it is not installed.
add_executable(ferry-opt main.cpp)
target_link_libraries(ferry-opt PRIVATE ferry_codegen ferry_toolchain)
