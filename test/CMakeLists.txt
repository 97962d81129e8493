find_package(GTest REQUIRED)
include(GoogleTest)

set(FERRY_TEST_ENVIRONMENT "FERRY_BUILD=${PROJECT_BINARY_DIR}" "FERRY_SOURCE=${PROJECT_SOURCE_DIR}")

function(ferry_add_test name)
  add_test(NAME "${name}" COMMAND ${ARGN})
  set_tests_properties("${name}" PROPERTIES ENVIRONMENT "${FERRY_TEST_ENVIRONMENT}"
                                            SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

ferry_add_subdirectories(.)
ferry_add_subdirectories(unit)

# Every script in a folder below this one is a test: see common.sh.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.sh)
list(FILTER scripts INCLUDE REGEX "/")
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "\\.sh$" "" name "${script}")
  ferry_add_test("${name}" bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
endforeach()
