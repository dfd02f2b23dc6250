# The real scheduler in virtual time: see docs/scaling.md.
set(library ${CMAKE_CURRENT_SOURCE_DIR}/../..)
get_target_property(library_sources chika_jobs SOURCES)
list(FILTER library_sources EXCLUDE REGEX "/platform/|c_interface")

# A search that cannot fail shows nothing, so this copy has faults that a run can switch on.
set(sleepers_source ${library}/src/queues/sleepers.hpp)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sleepers_source})
file(READ ${sleepers_source} sleepers)
set(planted "simulation::IsPlanted(simulation::Fault")
string(REPLACE "(!hasWork() &&" "((${planted}::NoLookBeforeSleep) || !hasWork()) &&" sleepers "${sleepers}")
string(REPLACE "&& hasWork())" "&& !${planted}::NoLookByLastSearcher) && hasWork())" sleepers "${sleepers}")
file(CONFIGURE OUTPUT planted/queues/sleepers.hpp CONTENT "#include \"machine.hpp\"\n${sleepers}" @ONLY)

add_library(jobs_simulated_library OBJECT ${library_sources})
add_library(jobs_simulated_workloads OBJECT
    explore.cpp measure.cpp meeting.cpp nested_calls.cpp shapes.cpp
    ../stress/make_program.cpp ../stress/overload.cpp ../stress/run_program.cpp)
add_executable(jobs_simulation
    instrumentation.cpp machine.cpp main.cpp ${library}/src/platform/assert.cpp ${library}/src/platform/fiber_posix.cpp)
set_source_files_properties(${platform_sources} PROPERTIES
    SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS "${switch_options}")
foreach(target jobs_simulated_library jobs_simulated_workloads jobs_simulation)
    chika_configure(${target})
    # The first two hide headers of the library.
    target_include_directories(${target} PRIVATE
        replaced ${CMAKE_CURRENT_BINARY_DIR}/planted . ${library}/include ${library}/src)
    target_link_libraries(${target} PRIVATE chika::profiler)
    target_compile_options(${target} PRIVATE -O2 -g1)
endforeach()
foreach(target jobs_simulated_library jobs_simulated_workloads)
    target_compile_options(${target} PRIVATE -fsanitize=thread --param=tsan-instrument-func-entry-exit=0)
    target_link_libraries(jobs_simulation PRIVATE ${target})
endforeach()
set_target_properties(jobs_simulated_library PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(jobs_real_machine EXCLUDE_FROM_ALL real_machine.cpp shapes.cpp)
chika_configure(jobs_real_machine)
target_include_directories(jobs_real_machine PRIVATE ${library}/src)
target_link_libraries(jobs_real_machine PRIVATE chika::jobs)

function(chika_simulation_test name)
    add_test(NAME Simulation.${name} COMMAND jobs_simulation ${ARGN})
    set_tests_properties(Simulation.${name} PROPERTIES TIMEOUT 180)
endfunction()
chika_simulation_test(RandomWorkloadsPass seeds count=200)
chika_simulation_test(FindsAMissingLookBeforeSleep seeds count=200 fault=1)
chika_simulation_test(FindsAMissingLookByTheLastSearcher seeds count=1000 fault=2)
set(ordinary loop blocking-loop burst fork-join invoke wide-graph worker-burst)
chika_simulation_test(SixtyFourThreadsAreEfficient shapes ${ordinary} efficiency=80)
# Low jobs leave a quarter of the workers free, so the most that they could reach is 75%.
chika_simulation_test(SixtyFourThreadsAreEfficientWithLowJobs shapes low-burst efficiency=55)
chika_simulation_test(SixtyFourThreadsAreEfficientWithDearTransfers shapes ${ordinary} transfers=3 efficiency=70)
chika_simulation_test(ThievesDoNotStarveTheOwnerOfAWideGraph shapes wide-graph transfers=2.5 efficiency=75)

chika_test(jobs_wake_rounds SOURCES wake_rounds_test.cpp LINK chika::jobs ${CMAKE_DL_LIBS})
