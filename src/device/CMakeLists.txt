# Code that runs in kernels. Each library is bitcode, which the device link inlines.

# The parts of Flang's runtime that device code calls, and the host's half of device output.
file(GLOB fortran CONFIGURE_DEPENDS fortran/*.cpp)
ferry_add_bitcode(fortranrt cpu "${fortran}" -nostdlibinc)
ferry_add_bitcode(fortranrt host fortran/host/replay.cpp)

ferry_add_bitcode(checker cpu checker/shortcuts.cpp)
ferry_add_bitcode(updates cpu updates/held_updates.cpp)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  set(widest_vectors -march=x86-64-v4)
endif()
ferry_add_bitcode(math cpu math/elementary.cpp ${widest_vectors} -ffp-contract=off)

# The rest is the same for every host.
if(CMAKE_CROSSCOMPILING)
  return()
endif()

ferry_add_bitcode(fortranrt nvptx "${fortran}" ${FERRY_NVPTX_FLAGS})
ferry_add_bitcode(fortranrt amdgcn "${fortran}" ${FERRY_AMDGCN_FLAGS})

# OpenMP's runtime and the C library, for each kind of GPU.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS openmp/*.cpp libc/*.cpp)
ferry_add_bitcode(devicert nvptx "${sources}" ${FERRY_NVPTX_FLAGS} -fconvergent-functions)
ferry_add_bitcode(devicert amdgcn "${sources}" ${FERRY_AMDGCN_FLAGS} -fconvergent-functions)
ferry_add_bitcode(devicert radeon "${sources}" ${FERRY_AMDGCN_FLAGS} -mcpu=gfx1030
                  -fconvergent-functions)
