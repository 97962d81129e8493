find_package(GTest REQUIRED)
include(GoogleTest)

set(FERRY_TEST_ENVIRONMENT "FERRY_BUILD=${PROJECT_BINARY_DIR}" "FERRY_SOURCE=${PROJECT_SOURCE_DIR}")

function(ferry_add_test name)
  add_test(NAME "${name}" COMMAND ${ARGN})
  set_tests_properties("${name}" PROPERTIES ENVIRONMENT "${FERRY_TEST_ENVIRONMENT}"
                                            SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

file(GLOB_RECURSE lists CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */CMakeLists.txt)
list(FILTER lists INCLUDE REGEX "/")
list(FILTER lists EXCLUDE REGEX "/project/")  # users' projects, which tests build
list(TRANSFORM lists REPLACE "/CMakeLists.txt$" "")
foreach(folder IN LISTS lists)
  add_subdirectory("${folder}")
endforeach()

# Every script in a folder below this one is a test: see common.sh.
file(GLOB_RECURSE scripts CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.sh)
list(FILTER scripts INCLUDE REGEX "/")
foreach(script IN LISTS scripts)
  string(REGEX REPLACE "\\.sh$" "" name "${script}")
  ferry_add_test("${name}" bash "${CMAKE_CURRENT_SOURCE_DIR}/${script}")
endforeach()
