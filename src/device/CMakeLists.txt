# Code that runs in kernels. Each library is bitcode, which the device link inlines.

# OpenMP's runtime and the C library, for each kind of GPU.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS openmp/*.cpp libc/*.cpp)
ferry_add_bitcode(devicert nvptx "${sources}" ${FERRY_NVPTX_FLAGS} -fconvergent-functions)
ferry_add_bitcode(devicert amdgcn "${sources}" ${FERRY_AMDGCN_FLAGS} -fconvergent-functions)
ferry_add_bitcode(devicert radeon "${sources}" ${FERRY_AMDGCN_FLAGS} -mcpu=gfx1030
                  -fconvergent-functions)

# The parts of Flang's runtime that device code calls, and the host's half of device output.
file(GLOB sources CONFIGURE_DEPENDS fortran/*.cpp)
ferry_add_bitcode(fortranrt x86 "${sources}" -nostdlibinc)
ferry_add_bitcode(fortranrt nvptx "${sources}" ${FERRY_NVPTX_FLAGS})
ferry_add_bitcode(fortranrt amdgcn "${sources}" ${FERRY_AMDGCN_FLAGS})
ferry_add_bitcode(fortranrt host fortran/host/replay.cpp)

ferry_add_bitcode(checker x86 checker/shortcuts.cpp)
ferry_add_bitcode(math x86 math/elementary.cpp -march=x86-64-v4 -ffp-contract=off)
