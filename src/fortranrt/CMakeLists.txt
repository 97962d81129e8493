# The parts of Flang's runtime that device code calls, as one bitcode library for each kind of
# device, and the host's half of device output.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
ferry_add_bitcode(fortranrt x86 "${sources}" -nostdlibinc)
ferry_add_bitcode(fortranrt nvptx "${sources}" ${FERRY_NVPTX_FLAGS})
ferry_add_bitcode(fortranrt amdgcn "${sources}" ${FERRY_AMDGCN_FLAGS})
ferry_add_bitcode(fortranrt host host/replay.cpp)
