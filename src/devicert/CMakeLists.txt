# The GPU device runtime: every source here, as one bitcode library for each kind of GPU.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
ferry_add_bitcode(devicert nvptx "${sources}" ${FERRY_NVPTX_FLAGS} -fconvergent-functions)
ferry_add_bitcode(devicert amdgcn "${sources}" ${FERRY_AMDGCN_FLAGS} -fconvergent-functions)
ferry_add_bitcode(devicert radeon "${sources}" ${FERRY_AMDGCN_FLAGS} -mcpu=gfx1030
                  -fconvergent-functions)
