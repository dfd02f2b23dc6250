# Installs the libraries with their CMake package and pkg-config files, and the manual.
# Every path in what is installed is relative, so the tree can be moved.
include(CMakePackageConfigHelpers)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/ChikaJobs)
set(generated ${PROJECT_BINARY_DIR}/package)
file(RELATIVE_PATH pc_includedir ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
# A static library leaves what it uses for the user's program to link.
set(is_static TRUE)
if(BUILD_SHARED_LIBS)
    set(is_static FALSE)
endif()

# chika_install_library(NAME EXPORT DESCRIPTION text [REQUIRES module...] [USES flag...])
# REQUIRES and USES are for pkg-config: our own libraries, and the system's.
function(chika_install_library name export)
    cmake_parse_arguments(PARSE_ARGV 2 arg "" "DESCRIPTION" "REQUIRES;USES")
    install(TARGETS chika_${name} EXPORT ${export} COMPONENT libraries)
    install(DIRECTORY lib/${name}/include/ TYPE INCLUDE COMPONENT libraries)
    if(UNIX)
        set_property(TARGET chika_${name} APPEND PROPERTY INSTALL_RPATH ${CHIKA_OWN_FOLDER})
    endif()

    list(TRANSFORM arg_REQUIRES APPEND " = ${PROJECT_VERSION}")
    list(JOIN arg_REQUIRES ", " pc_requires)
    # Only one kind is installed, so a static library must link without pkg-config's --static.
    if(is_static)
        list(JOIN arg_USES " " pc_uses)
    endif()
    if(name STREQUAL profiler AND NOT CHIKA_PROFILER)
        set(pc_defines -DCHIKA_PROFILER_OFF)
    endif()
    configure_file(cmake/library.pc.in ${generated}/chika-${name}.pc @ONLY)
    install(FILES ${generated}/chika-${name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig COMPONENT libraries)
endfunction()

get_target_property(profiler_links chika_profiler LINK_LIBRARIES)
set(profiler_zlib "")
set(package_needs_zlib FALSE)
if(ZLIB::ZLIB IN_LIST profiler_links)
    set(profiler_zlib -lz)
    set(package_needs_zlib ${is_static})
endif()
set(jobs_system "")
if(WIN32)
    set(jobs_system -lsynchronization)
    set(live_system -lws2_32)
endif()
# A C program is linked by the C compiler, which leaves out the C++ runtime.
set(cxx_runtime ${CMAKE_CXX_IMPLICIT_LINK_LIBRARIES})
list(FILTER cxx_runtime INCLUDE REGEX "^(stdc\\+\\+|c\\+\\+|m)$")
list(REMOVE_DUPLICATES cxx_runtime)
list(TRANSFORM cxx_runtime PREPEND -l)
if(is_static)
    foreach(flag ${cxx_runtime})
        target_link_libraries(chika_profiler INTERFACE $<INSTALL_INTERFACE:$<$<LINK_LANGUAGE:C>:${flag}>>)
    endforeach()
endif()

chika_install_library(profiler ChikaJobsTargets
    DESCRIPTION "Records jobs and scopes, and writes them as a trace" USES ${profiler_zlib} ${cxx_runtime})
chika_install_library(jobs ChikaJobsTargets
    DESCRIPTION "A job system for game engines" REQUIRES chika-profiler USES ${jobs_system})
chika_install_library(live ChikaJobsTargets
    DESCRIPTION "Streams a capture to the viewer" REQUIRES chika-profiler USES ${live_system})
install(EXPORT ChikaJobsTargets NAMESPACE chika:: DESTINATION ${package_folder} COMPONENT libraries)
if(TARGET chika_trace)
    chika_install_library(trace ChikaJobsTraceTargets
        DESCRIPTION "Reads, analyses and predicts traces" REQUIRES chika-profiler USES -lz)
    install(EXPORT ChikaJobsTraceTargets NAMESPACE chika:: DESTINATION ${package_folder} COMPONENT libraries)
endif()

configure_file(cmake/ChikaJobsConfig.cmake.in ${generated}/ChikaJobsConfig.cmake @ONLY)
write_basic_package_version_file(${generated}/ChikaJobsConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${generated}/ChikaJobsConfig.cmake ${generated}/ChikaJobsConfigVersion.cmake
    DESTINATION ${package_folder} COMPONENT libraries)

install(FILES lib/jobs/gdb/chikajobs-gdb.py DESTINATION ${CMAKE_INSTALL_DATADIR}/chikajobs COMPONENT libraries)

install(FILES README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/chikajobs)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/chikajobs)
