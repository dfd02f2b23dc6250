# CPack: a .deb and a .tar.gz of everything that is installed, or for Windows a zip.
if(WIN32)
    set(CPACK_GENERATOR ZIP)
else()
    set(CPACK_GENERATOR DEB TGZ)
endif()
set(CPACK_PACKAGE_NAME chikajobs)
set(CPACK_PACKAGE_VENDOR "")
set(CPACK_PACKAGE_DESCRIPTION
    "A C++20 job system with a profiler, a command that benchmarks it and checks\nfor regressions, and a viewer for its traces.")
string(TOLOWER chikajobs-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR} CPACK_PACKAGE_FILE_NAME)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
if(package_needs_zlib)
    set(CPACK_DEBIAN_PACKAGE_DEPENDS zlib1g-dev)
endif()
# Debian requires a maintainer. Outside a git checkout, give cpack -D CPACK_PACKAGE_CONTACT=...
execute_process(COMMAND git log -1 "--format=%an <%ae>" WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    OUTPUT_VARIABLE CPACK_PACKAGE_CONTACT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)

set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
