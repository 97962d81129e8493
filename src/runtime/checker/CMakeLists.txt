# A library of its own, so that programs built without the flag do not load it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(ferry_checker SHARED ${sources})
set_target_properties(ferry_checker PROPERTIES OUTPUT_NAME ferry-check BUILD_RPATH "$ORIGIN"
                                               INSTALL_RPATH "$ORIGIN")
target_link_libraries(ferry_checker PRIVATE ferry_events ferry_runtime nlohmann_json::nlohmann_json)
target_compile_definitions(ferry_checker PRIVATE FERRY_VERSION="${PROJECT_VERSION}")
target_compile_options(ferry_checker PRIVATE -ftls-model=initial-exec)
target_link_options(ferry_checker PRIVATE -Wl,-z,nodelete -Wl,-z,defs)
