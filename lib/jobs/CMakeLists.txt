set(sources
    execute.cpp fence.cpp find_work.cpp finish.cpp gate.cpp graph_run.cpp isolation.cpp job_counter.cpp job_graph.cpp
    job_system.cpp lifecycle.cpp loop.cpp low_priority.cpp messages.cpp observe.cpp parking.cpp pump.cpp queues.cpp
    runtime.cpp search.cpp serve.cpp shared_queues.cpp shutdown.cpp slot_pool.cpp stack_pool.cpp statistics.cpp
    submit.cpp task.cpp wait.cpp)
if(WIN32)
    set(platform_sources platform/fiber_windows.cpp platform/windows.cpp)
else()
    set(platform_sources platform/fiber_linux.cpp)
    list(APPEND sources platform/cgroup.cpp platform/linux.cpp)
endif()
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/src/)
list(TRANSFORM platform_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/src/)
# These change or bring in macros that the rest must not see.
set_source_files_properties(${platform_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

chika_library(jobs ${sources} ${platform_sources})
target_link_libraries(chika_jobs PUBLIC chika::profiler PRIVATE Threads::Threads $<$<PLATFORM_ID:Windows>:synchronization>)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64" AND NOT MSVC)
    # PREFETCHW, which every x86-64 processor either has or ignores.
    target_compile_options(chika_jobs PRIVATE -mprfchw)
endif()

if(CHIKA_BUILD_TESTS)
    add_subdirectory(tests)
endif()
