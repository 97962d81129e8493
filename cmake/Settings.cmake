# Language, warnings, and a build tree that is laid out like an installed one.
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

# Designated initialisers leave out the fields whose default is right.
add_compile_options(-Wall -Wextra -Werror -Wno-missing-designated-field-initializers
                    -ffunction-sections -fdata-sections)
add_link_options(-fuse-ld=lld -Wl,--gc-sections -Wl,--as-needed)
include_directories("${PROJECT_SOURCE_DIR}/src")

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
# What the drivers link into programs: shared libraries, device bitcode, headers and modules.
set(FERRY_RESOURCE_SUBDIR "lib/ferry")
if(NOT FERRY_RESOURCE_DIR)
  set(FERRY_RESOURCE_DIR "${PROJECT_BINARY_DIR}/${FERRY_RESOURCE_SUBDIR}")
endif()
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${FERRY_RESOURCE_DIR}")
file(MAKE_DIRECTORY "${FERRY_RESOURCE_DIR}")
