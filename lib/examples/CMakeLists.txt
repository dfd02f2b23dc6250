add_custom_target(examples)
# Before version 20, libc++ has std::jthread only as an experiment.
add_compile_definitions(_LIBCPP_ENABLE_EXPERIMENTAL)

# chika_example(NAME SOURCES file... [LINK target...] [LAUNCHER word...] [ARGUMENTS word...]): a folder with a main.cpp,
# run as a test.
function(chika_example name)
    cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK;LAUNCHER;ARGUMENTS")
    if(NOT arg_ARGUMENTS)
        set(arg_ARGUMENTS --trace ${name}.json)
    endif()
    set(target example_${name})
    list(TRANSFORM arg_SOURCES PREPEND ${name}/)
    add_executable(${target} ${name}/main.cpp ${arg_SOURCES})
    add_dependencies(examples ${target})
    chika_configure(${target})
    target_include_directories(${target} PRIVATE .)
    target_link_libraries(${target} PRIVATE chika::jobs ${arg_LINK})
    set_target_properties(${target} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
    if(arg_LAUNCHER)
        set(target ${arg_LAUNCHER} $<TARGET_FILE:${target}>)
    endif()
    add_test(NAME Example.${name} COMMAND ${target} ${arg_ARGUMENTS})
    set_tests_properties(Example.${name} PROPERTIES TIMEOUT 180)
endfunction()

chika_example(asset_loader SOURCES asset_loader.cpp)
chika_example(game SOURCES simulation.cpp LINK chika::live ARGUMENTS frames=20 out=game.chika)
chika_example(visibility SOURCES visibility.cpp)

foreach(benchmark capture_benchmark frame_benchmark)
    add_executable(${benchmark} ${benchmark}.cpp)
    chika_configure(${benchmark})
    target_link_libraries(${benchmark} PRIVATE chika::jobs)
    set_target_properties(${benchmark} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/examples)
endforeach()

# The rest need libraries that scripts/benchmark-clients brings. No sanitizer can see into those.
if(CHIKA_SANITIZE OR CMAKE_CROSSCOMPILING)
    return()
endif()

find_library(CHIKA_BULLET_LIBRARY bullet_threadsafe DOC "Bullet, built with BT_THREADSAFE")
if(CHIKA_BULLET_LIBRARY)
    find_path(CHIKA_BULLET_INCLUDE btBulletDynamicsCommon.h PATH_SUFFIXES bullet REQUIRED)
    find_package(TBB REQUIRED)
    chika_example(bullet SOURCES scene.cpp LINK ${CHIKA_BULLET_LIBRARY} TBB::tbb)
    target_include_directories(example_bullet SYSTEM PRIVATE ${CHIKA_BULLET_INCLUDE})
    target_compile_definitions(example_bullet PRIVATE BT_THREADSAFE=1)
endif()

find_library(CHIKA_JXL_LIBRARY jxl)
find_library(CHIKA_JXL_THREADS_LIBRARY jxl_threads)
if(CHIKA_JXL_LIBRARY AND CHIKA_JXL_THREADS_LIBRARY)
    find_path(CHIKA_JXL_INCLUDE jxl/parallel_runner.h REQUIRED)
    chika_example(jxl LINK ${CHIKA_JXL_LIBRARY} ${CHIKA_JXL_THREADS_LIBRARY})
    target_include_directories(example_jxl SYSTEM PRIVATE ${CHIKA_JXL_INCLUDE})
endif()

find_package(Tracy QUIET)
if(Tracy_FOUND AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
    # Tracy's client announces itself to the whole network, so the test is given none.
    chika_example(tracy LINK Tracy::TracyClient LAUNCHER unshare --map-root-user --net)
endif()
