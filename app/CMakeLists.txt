find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)

add_subdirectory(support)
add_subdirectory(scenario)
add_subdirectory(results)
add_subdirectory(check)
add_subdirectory(work)
add_subdirectory(micro)
add_subdirectory(engines)
add_subdirectory(measure)
add_subdirectory(gbench)
add_subdirectory(sides)
add_subdirectory(report)
add_subdirectory(explain)
add_subdirectory(cli)
if(CHIKA_SANITIZE MATCHES "fuzzer")
    add_subdirectory(fuzz)
endif()

if(CHIKA_BUILD_TESTS)
    chika_test(bench_tests
        SOURCES
            check/tests/change_test.cpp
            check/tests/pairs_test.cpp
            check/tests/reading_test.cpp
            check/tests/steps_and_drift_test.cpp
            check/tests/stored_test.cpp
            check/tests/trace_readings_test.cpp
            cli/tests/analyze_test.cpp
            cli/tests/check_test.cpp
            cli/tests/commands_test.cpp
            cli/tests/gate_test.cpp
            cli/tests/gbench_test.cpp
            cli/tests/sweeps_test.cpp
            cli/tests/trend_test.cpp
            engines/tests/engines_test.cpp
            engines/tests/threads_test.cpp
            measure/tests/measure_test.cpp
            measure/tests/rounds_test.cpp
            measure/tests/tracing_test.cpp
            report/tests/conclusion_test.cpp
            report/tests/outputs_test.cpp
            report/tests/table_test.cpp
            report/tests/views_test.cpp
            results/tests/results_test.cpp
            scenario/tests/frame_keys_test.cpp
            scenario/tests/reading_test.cpp
            scenario/tests/workflow_test.cpp
            support/tests/support_test.cpp
            work/tests/queue_waits_test.cpp
            work/tests/verification_test.cpp
        LINK bench_cli bench_report chika::profiler)
    if(WIN32)
        add_executable(bench_test_helper cli/tests/helper_windows.cpp)
        target_link_libraries(bench_test_helper PRIVATE bench_support)
        target_sources(bench_tests PRIVATE cli/tests/program_windows.cpp cli/tests/windows_test.cpp)
        target_compile_definitions(bench_tests PRIVATE CHIKA_TEST_HELPER="$<TARGET_FILE:bench_test_helper>")
        target_link_libraries(bench_tests PRIVATE chika::live)
        add_dependencies(bench_tests bench_test_helper)
    else()
        target_sources(bench_tests PRIVATE cli/tests/interrupt_test.cpp cli/tests/program_linux.cpp)
    endif()
    target_compile_definitions(bench_tests PRIVATE
        CHIKA_SOURCE_DIR="${PROJECT_SOURCE_DIR}" CHIKA_BENCH_PROGRAM="$<TARGET_FILE:chikajobs-bench>"
        CHIKA_EXAMPLE_GAME="$<TARGET_FILE:example_game>")
    add_dependencies(bench_tests chikajobs-bench example_game)

    find_program(CHIKA_JSONSCHEMA jsonschema)
    file(GLOB scenario_files CONFIGURE_DEPENDS
        ${PROJECT_SOURCE_DIR}/scenarios/*.json ${PROJECT_SOURCE_DIR}/scenarios/overhead/*.json
        ${PROJECT_SOURCE_DIR}/scenarios/faults/*.json scenario/tests/scenario-v1.json)
    list(TRANSFORM scenario_files PREPEND --instance=)
    add_test(NAME Schema.AcceptsTheShippedScenarios
        COMMAND ${CHIKA_JSONSCHEMA} ${scenario_files} ${PROJECT_SOURCE_DIR}/scenarios/schema/scenario.schema.json)
    if(NOT CHIKA_JSONSCHEMA)
        set_tests_properties(Schema.AcceptsTheShippedScenarios PROPERTIES DISABLED ON)
    endif()
endif()
