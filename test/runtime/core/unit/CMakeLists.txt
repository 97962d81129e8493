# The runtime's core over the devices of fake_device.h, once under each sanitizer. It is compiled
# as one file, which takes a tenth of the time.
set(runtime "${PROJECT_SOURCE_DIR}/src/runtime/core")
file(GLOB core CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/src/runtime/mapping/*.cpp" "${runtime}/*.cpp"
     "${runtime}/devices/*.cpp" "${runtime}/directives/*.cpp" "${runtime}/tasks/*.cpp")
list(REMOVE_ITEM core "${runtime}/listeners.cpp")
list(APPEND core "${runtime}/entry/directives.cpp" "${runtime}/entry/tasks.cpp"
     "${PROJECT_SOURCE_DIR}/src/runtime/backends/device_list.cpp")
find_package(absl REQUIRED)  # its trees check their iterators under AddressSanitizer
file(GLOB tests CONFIGURE_DEPENDS *.cpp)

foreach(sanitizer IN ITEMS thread address)
  set(name runtime_${sanitizer}_test)
  add_executable(${name} ${core} ${tests} "$<FILTER:$<TARGET_OBJECTS:ferry_runtime>,INCLUDE,/services/>")
  set_target_properties(${name} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
                                           RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
  target_compile_options(${name} PRIVATE -O0 -gline-tables-only -fsanitize=${sanitizer})
  target_link_options(${name} PRIVATE -fsanitize=${sanitizer})
  target_link_libraries(${name} PRIVATE ferry_events absl::btree GTest::gtest_main
                                        "${FERRY_OPENMP_LIBRARY}")
  add_dependencies(${name} ferry_runtime)
  ferry_add_test(runtime/core/unit/${sanitizer}_sanitizer ${name})
endforeach()
