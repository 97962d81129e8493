# The GPU device runtime: every source here, as one bitcode library for each vendor. The device
# link gives it the program's processor, so it is compiled for the oldest that it supports.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

function(ferry_add_device_runtime isa)
  set(objects ferry_devicert_${isa}_objects)
  add_library(${objects} OBJECT ${sources})
  target_compile_options(${objects} PRIVATE ${ARGN} -emit-llvm -O2 -g0 -nogpulib -nostdlibinc
                         -fno-builtin -fno-math-errno -fno-exceptions -fno-rtti -fno-strict-aliasing
                         -fno-threadsafe-statics -fconvergent-functions -fno-sanitize=all
                         -fno-vectorize -fno-slp-vectorize -fno-unroll-loops)
  set(library "${FERRY_RESOURCE_DIR}/devicert-${isa}.bc")
  add_custom_command(OUTPUT "${library}"
                     COMMAND "${FERRY_LLVM_ROOT}/bin/llvm-link" $<TARGET_OBJECTS:${objects}>
                             -o "${library}"
                     DEPENDS ${objects} $<TARGET_OBJECTS:${objects}>
                     COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(ferry_devicert_${isa} ALL DEPENDS "${library}")
endfunction()

ferry_add_device_runtime(nvptx --target=nvptx64-nvidia-cuda -march=sm_70 --cuda-feature=+ptx80
                         --cuda-path=/nonexistent)
ferry_add_device_runtime(amdgcn --target=amdgcn-amd-amdhsa -mcpu=gfx908
                         "SHELL:-Xclang -mcode-object-version=none")
