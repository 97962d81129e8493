# The parts of Flang's runtime that device code calls, as one bitcode library for each kind of
# device, and the host's half of device output.
function(ferry_add_fortran_bitcode name sources)
  set(objects ferry_fortranrt_${name}_objects)
  add_library(${objects} OBJECT ${sources})
  target_compile_options(${objects} PRIVATE ${ARGN} -emit-llvm -O2 -g0 -fno-builtin
                         -fno-math-errno -fno-exceptions -fno-rtti -fno-strict-aliasing
                         -fno-threadsafe-statics -fno-sanitize=all -fno-vectorize
                         -fno-slp-vectorize -fno-unroll-loops)
  set(library "${FERRY_RESOURCE_DIR}/fortranrt-${name}.bc")
  add_custom_command(OUTPUT "${library}"
                     COMMAND "${FERRY_LLVM_ROOT}/bin/llvm-link" $<TARGET_OBJECTS:${objects}>
                             -o "${library}"
                     DEPENDS ${objects} $<TARGET_OBJECTS:${objects}>
                     COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(ferry_fortranrt_${name} ALL DEPENDS "${library}")
endfunction()

file(GLOB device_sources CONFIGURE_DEPENDS *.cpp)
ferry_add_fortran_bitcode(x86 "${device_sources}" -nostdlibinc)
ferry_add_fortran_bitcode(nvptx "${device_sources}" -nostdlibinc -nogpulib
                          --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx80
                          --cuda-path=/nonexistent)
ferry_add_fortran_bitcode(amdgcn "${device_sources}" -nostdlibinc -nogpulib
                          --target=amdgcn-amd-amdhsa -mcpu=gfx908
                          "SHELL:-Xclang -mcode-object-version=none")
ferry_add_fortran_bitcode(host host/replay.cpp)
