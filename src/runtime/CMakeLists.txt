ferry_add_subdirectories(.)
