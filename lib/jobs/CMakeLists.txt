# Each layer may include only those before it, which scripts/lint checks.
set(platform assert.cpp)
set(storage allocator.cpp ancestry.cpp failure.cpp free_slots.cpp slot_pool.cpp)
set(queues shared_queues.cpp)
set(stacks fiber_pool.cpp)
set(job call.cpp create.cpp job_store.cpp)
set(worker
    background_queue.cpp context.cpp cpu_claims.cpp dispatch.cpp host_thread.cpp idle.cpp late_work.cpp learning.cpp
    long_jobs.cpp need_search.cpp part_jobs.cpp push_entry.cpp run_entry.cpp
    runtime.cpp submit.cpp take_entry.cpp thread_locals.cpp urgency.cpp)
set(wait
    background_source.cpp cycles.cpp draining.cpp fiber_shortage.cpp helping.cpp isolation.cpp needed_work.cpp parking.cpp pump.cpp
    scheduling_loop.cpp standstill.cpp wait.cpp yielding.cpp)
set(system attached_call.cpp destruction.cpp job_system.cpp lifecycle.cpp outside_wait.cpp process_events.cpp runtime_holder.cpp system.cpp)
set(diagnostics debugger_layout.cpp hooks.cpp messages.cpp stall_watch.cpp statistics.cpp wait_graph.cpp)
set(features
    attached_thread.cpp blocking_calls.cpp c_interface.cpp fence.cpp graph_costs.cpp graph_links.cpp graph_run.cpp
    invoke_pair.cpp isolation_scope.cpp job_counter.cpp job_graph.cpp
    job_mutex.cpp loop.cpp run_in_place.cpp taken_part.cpp task.cpp)
if(WIN32)
    set(platform_sources fiber_windows.cpp futex_windows.cpp windows.cpp)
elseif(APPLE)
    set(platform_sources fiber_posix.cpp)
    list(APPEND platform futex_portable.cpp macos.cpp posix.cpp)
else()
    set(CHIKA_FUTEX linux CACHE STRING "How threads sleep: linux, or portable as on macOS")
    mark_as_advanced(CHIKA_FUTEX)
    set(platform_sources fiber_posix.cpp)
    list(APPEND platform cgroup.cpp futex_${CHIKA_FUTEX}.cpp linux.cpp posix.cpp)
endif()

set(sources)
foreach(layer platform storage queues stacks job worker wait system diagnostics features)
    list(TRANSFORM ${layer} PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/src/${layer}/)
    list(APPEND sources ${${layer}})
endforeach()
list(TRANSFORM platform_sources PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/src/platform/)
# These change or bring in macros that the rest must not see.
set_source_files_properties(${platform_sources} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# This asks the compiler, since on macOS CMAKE_SYSTEM_PROCESSOR names the host's processor and not the target's.
include(CheckCXXSymbolExists)
check_cxx_symbol_exists(__x86_64__ "" CHIKA_TARGETS_X86_64)

# Link-time optimisation loses the symbols that assembly defines.
set(switch_options -fno-lto)
# The switch keeps no shadow stack, so its object file must not be marked as fit for one: Intel's CET, or Arm's GCS.
if(NOT APPLE AND CHIKA_TARGETS_X86_64)
    list(APPEND switch_options -fcf-protection=none)
elseif(NOT APPLE)
    list(APPEND switch_options -mbranch-protection=bti+pac-ret)
endif()
if(NOT WIN32)
    set_property(SOURCE ${platform_sources} PROPERTY COMPILE_OPTIONS ${switch_options})
endif()

chika_library(jobs ${sources} ${platform_sources})
target_link_libraries(chika_jobs PUBLIC chika::profiler PRIVATE Threads::Threads $<$<PLATFORM_ID:Windows>:synchronization>)
if(CHIKA_TARGETS_X86_64 AND NOT MSVC)
    # PREFETCHW, which every x86-64 processor either has or ignores.
    target_compile_options(chika_jobs PRIVATE -mprfchw)
endif()

if(NOT MSVC)
    # Otherwise the cost of a job moves by up to a fifth with where the linker happens to put its few short functions.
    target_compile_options(chika_jobs PRIVATE -falign-functions=64)
endif()

if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # The library is one large translation unit, in which GCC's budget runs out before it inlines a job's path.
    target_compile_options(chika_jobs PRIVATE --param=inline-unit-growth=200)
endif()

if(CHIKA_BUILD_TESTS)
    add_subdirectory(tests)
endif()
