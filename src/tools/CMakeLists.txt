find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_library(FERRY_ELF_LIBRARY elf REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(ferry ${sources})
target_link_libraries(ferry PRIVATE ferry_backends ferry_toolchain ferry_profile CLI11::CLI11 absl::btree absl::flat_hash_map
                                    nlohmann_json::nlohmann_json "${FERRY_ELF_LIBRARY}")
target_compile_definitions(ferry PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
# The profile page's parts are brought in with #embed.
set_source_files_properties(profile/html_report.cpp PROPERTIES COMPILE_OPTIONS -Wno-c23-extensions)
# Argument parsing runs once, and CLI11 is slow to optimise.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
