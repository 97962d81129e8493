# The installed tree and the Debian package. Every path in the tree is found from the file that
# needs it, so the tree can be moved. The build tree has the same layout.
include(CMakePackageConfigHelpers)

set(package_dir "lib/cmake/Ferry")
configure_file(cmake/package/FerryConfig.cmake.in "${package_dir}/FerryConfig.cmake" @ONLY)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/${package_dir}/FerryConfigVersion.cmake"
                                 COMPATIBILITY SameMajorVersion)
configure_file(cmake/package/ferry.pc.in lib/pkgconfig/ferry.pc @ONLY)

foreach(program ferry ferry-cc)
  if(TARGET ${program})
    set_target_properties(${program} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON
                                                INSTALL_RPATH "$ORIGIN/../${FERRY_RESOURCE_SUBDIR}")
    install(TARGETS ${program} DESTINATION bin)
  endif()
endforeach()
install(FILES "${PROJECT_BINARY_DIR}/bin/ferry-c++" "${PROJECT_BINARY_DIR}/bin/ferry-fc"
        DESTINATION bin)
install(DIRECTORY "${PROJECT_BINARY_DIR}/lib/" DESTINATION lib USE_SOURCE_PERMISSIONS
        PATTERN aarch64-linux-gnu EXCLUDE)
# What ./dev arm adds. It holds files of Debian's other packages, so ours leaves it out.
install(DIRECTORY "${FERRY_RESOURCE_DIR}/aarch64-linux-gnu" DESTINATION "${FERRY_RESOURCE_SUBDIR}"
        USE_SOURCE_PERMISSIONS OPTIONAL COMPONENT arm)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};Ferry;Unspecified;/")
install(DIRECTORY docs/man/ DESTINATION share/man/man1)
install(DIRECTORY docs/ DESTINATION share/doc/ferry PATTERN man EXCLUDE)
install(DIRECTORY examples DESTINATION share/doc/ferry USE_SOURCE_PERMISSIONS OPTIONAL)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME ferry)
set(CPACK_PACKAGE_CONTACT "The Ferry project")
set(CPACK_PACKAGE_DESCRIPTION
    "Compiles C, C++ and Fortran programs so that their OpenMP target regions run on
NVIDIA and AMD GPUs, on the CPU, or on a GPU simulator.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# dpkg-shlibdeps finds the libraries; these are the programs and headers that the drivers use.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS_PRIVATE_DIRS "${FERRY_RESOURCE_DIR}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "binutils, clang-22, flang-22, libflang-22-dev, libllvm22, libomp-22-dev, libstdc++-12-dev, lld-22")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS rocm-device-libs)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb, libhsa-runtime64-1")
include(CPack)
