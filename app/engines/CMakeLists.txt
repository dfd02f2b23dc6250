chika_module(bench_engines
    background_threads.cpp chika.cpp chika_graph.cpp chika_micro.cpp chika_setup.cpp failure_flags.cpp floor.cpp
    locked_pool.cpp mutex.cpp outside_threads.cpp own_threads.cpp peer_plan.cpp reference.cpp registry.cpp serial.cpp
    step_ends.cpp task_recorder.cpp)
target_link_libraries(bench_engines PUBLIC bench_micro bench_work Threads::Threads PRIVATE chika::jobs chika::profiler)
# This file stays out of the unity build, so that a change to the job system's headers does not recompile it.
set_source_files_properties(mutex.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Each peer's headers are slow to compile, so they are in one translation unit that holds nothing else.
function(chika_peer name library)
    string(TOUPPER ${name} upper)
    target_sources(bench_engines PRIVATE ${name}.cpp)
    set_source_files_properties(${name}.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    target_compile_definitions(bench_engines PRIVATE CHIKA_WITH_${upper})
    target_link_libraries(bench_engines PRIVATE ${library})
    message(STATUS "Engine ${name}: found")
endfunction()

find_package(TBB 2021.8 CONFIG QUIET)
if(TBB_FOUND)
    chika_peer(tbb TBB::tbb)
    if(CHIKA_SANITIZE MATCHES undefined)
        # oneTBB's flow graph casts each task after it has destroyed it.
        set_source_files_properties(tbb.cpp PROPERTIES COMPILE_OPTIONS -fno-sanitize=vptr)
    endif()
endif()

if(MINGW)
    set(CMAKE_FIND_LIBRARY_SUFFIXES .a)  # so that the program needs no DLL of the compiler's
endif()
find_package(OpenMP QUIET COMPONENTS CXX)
# The engine needs task dependencies and taskloop, which Microsoft's OpenMP 2.0 lacks.
if(OpenMP_CXX_FOUND AND OpenMP_CXX_LIB_NAMES AND NOT MSVC)
    chika_peer(openmp OpenMP::OpenMP_CXX)
    list(GET OpenMP_CXX_LIB_NAMES 0 runtime)
    set_source_files_properties(openmp.cpp PROPERTIES COMPILE_DEFINITIONS
        "CHIKA_OPENMP_LIBRARY=\"OpenMP (lib${runtime}, ${CMAKE_CXX_COMPILER_ID} ${CMAKE_CXX_COMPILER_VERSION})\"")
endif()

find_package(Taskflow 4 CONFIG QUIET)
# With MinGW's GCC 12 it hangs now and then, under Wine at least.
if(Taskflow_FOUND AND NOT MINGW)
    chika_peer(taskflow Taskflow::Taskflow)
endif()
