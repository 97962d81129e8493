# A library that the device link inlines into kernels: the target ferry_NAME_VARIANT, and the file
# NAME-VARIANT.bc among Ferry's resources. Further arguments are compiler flags.
function(ferry_add_bitcode name variant sources)
  set(objects ferry_${name}_${variant}_objects)
  add_library(${objects} OBJECT ${sources})
  target_compile_options(${objects} PRIVATE ${ARGN} -emit-llvm -O2 -g0 -fno-builtin
                         -fno-math-errno -fno-exceptions -fno-rtti -fno-strict-aliasing
                         -fno-threadsafe-statics -fno-sanitize=all -fno-vectorize
                         -fno-slp-vectorize -fno-unroll-loops)
  set(library "${FERRY_RESOURCE_DIR}/${name}-${variant}.bc")
  add_custom_command(OUTPUT "${library}"
                     COMMAND "${FERRY_LLVM_ROOT}/bin/llvm-link" $<TARGET_OBJECTS:${objects}>
                             -o "${library}"
                     DEPENDS ${objects} $<TARGET_OBJECTS:${objects}>
                     COMMAND_EXPAND_LISTS VERBATIM)
  add_custom_target(ferry_${name}_${variant} ALL DEPENDS "${library}")
endfunction()

# The device link gives such a library the program's processor, so it is compiled for the oldest.
set(FERRY_NVPTX_FLAGS -nostdlibinc -nogpulib --target=nvptx64-nvidia-cuda -march=sm_70
                      --cuda-feature=+ptx80 --cuda-path=/nonexistent)
set(FERRY_AMDGCN_FLAGS -nostdlibinc -nogpulib --target=amdgcn-amd-amdhsa -mcpu=gfx908
                       "SHELL:-Xclang -mcode-object-version=none")
