# The kernels that the suite loads and launches, as ferry-cc builds them.
set(kernels "${CMAKE_CURRENT_BINARY_DIR}/kernels")
add_custom_command(
  OUTPUT "${kernels}"
  COMMAND "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ferry-cc" -O2 -o "${kernels}"
          --offload-arch=cpu,sim,sm_80,gfx90a,gfx942,native "${CMAKE_CURRENT_SOURCE_DIR}/kernels.c"
  DEPENDS kernels.c ferry-cc ferry_runtime ferry_devicert_nvptx ferry_devicert_amdgcn)

ferry_add_gtest(backend_contract_test double_common)
target_sources(backend_contract_test PRIVATE "${kernels}")
add_dependencies(backend_contract_test cuda_double hsa_double)
set_source_files_properties(rig.cpp PROPERTIES COMPILE_DEFINITIONS
                            "FERRY_TEST_DIR=\"${PROJECT_BINARY_DIR}/test\"")
