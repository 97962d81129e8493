# Each program is built once and run on every device: see ../program.sh.
file(GLOB_RECURSE programs CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
     *.c *.cpp *.f90 *.F90 *.f)
set(runner bash "${PROJECT_SOURCE_DIR}/test/program.sh")
# These also run for AArch64 each time, and the others with ./dev test -C arm -R ^arm/.
set(arm_slice clang/library.cpp constructs/exclusion.cpp constructs/tasks.cpp cpu/atomic_sums.c
    cpu/block_kernels.c cpu/fibers.cpp cpu/lanes.c cpu/vector_math.cpp fortran/components.f90
    fortran/output.f90 library/printf.c mapping/host_types.cpp memory/unified_memory.c
    reductions/scalars.c tasks/ordering.cpp)
foreach(program IN LISTS programs)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/${program}")
  set(name "programs/${program}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${source}")
  file(STRINGS "${source}" devices REGEX "^(//|!) DEVICES:")
  string(REGEX REPLACE ".*DEVICES: *" "" devices "${devices}")
  separate_arguments(devices)
  if(NOT devices)
    set(devices cpu sim:h100 sim:mi300x cuda hsa)
  endif()

  ferry_add_test("${name}/build" ${runner} build "${source}")
  set_tests_properties("${name}/build" PROPERTIES FIXTURES_SETUP "${name}")
  foreach(device IN LISTS devices)
    ferry_add_test("${name}/${device}" ${runner} run "${source}" "${device}")
    set_tests_properties("${name}/${device}" PROPERTIES FIXTURES_REQUIRED "${name}")
  endforeach()

  list(FILTER devices EXCLUDE REGEX "^(cuda|hsa)")
  if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND devices)
    set(when CONFIGURATIONS arm)
    if(program IN_LIST arm_slice)
      set(when)
    endif()
    ferry_add_test("arm/${program}" ${runner} arm "${source}" ${devices} ${when})
  endif()
endforeach()
