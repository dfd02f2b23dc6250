set(sources
    core/execute.cpp core/finish.cpp core/idle.cpp core/isolation.cpp core/job_system.cpp core/lifecycle.cpp
    core/low_priority.cpp core/messages.cpp core/observe.cpp core/parking.cpp core/pump.cpp core/push_entry.cpp
    core/runtime.cpp core/runtime_holder.cpp core/scheduling_loop.cpp core/shutdown.cpp core/statistics.cpp
    core/submit.cpp core/take_entry.cpp core/wait.cpp features/fence.cpp features/graph_run.cpp
    features/job_counter.cpp features/job_graph.cpp features/loop.cpp features/task.cpp queues/lanes.cpp
    stacks/stack_pool.cpp storage/slot_pool.cpp)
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
