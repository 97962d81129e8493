add_library(tidy_own_code MODULE EXCLUDE_FROM_ALL own_code.cpp)
target_link_libraries(tidy_own_code PRIVATE ferry_clang_interface)
target_compile_options(tidy_own_code PRIVATE -O0)
set_target_properties(tidy_own_code PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
