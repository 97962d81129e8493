# Each file tests the step that it is named for: see test/step.sh.
file(GLOB_RECURSE files CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}/test" *.ll)
foreach(file IN LISTS files)
  ferry_add_test("${file}" bash "${PROJECT_SOURCE_DIR}/test/step.sh" "${PROJECT_SOURCE_DIR}/test/${file}")
endforeach()
