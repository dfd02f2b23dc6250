find_package(ZLIB REQUIRED)

chika_library(trace
    src/advice/adviser.cpp
    src/advice/chains.cpp
    src/advice/locks.cpp
    src/advice/long_jobs.cpp
    src/advice/loops.cpp
    src/advice/whole_run.cpp
    src/analysis/analysis.cpp
    src/analysis/changes.cpp
    src/analysis/completeness.cpp
    src/analysis/deadlines.cpp
    src/analysis/frames.cpp
    src/analysis/hitches.cpp
    src/analysis/hold_chain.cpp
    src/analysis/load.cpp
    src/analysis/name_times.cpp
    src/analysis/opportunities.cpp
    src/analysis/predict.cpp
    src/analysis/predicted_timeline.cpp
    src/analysis/summary.cpp
    src/analysis/unfinished.cpp
    src/arrange_slices.cpp
    src/graph/critical_path.cpp
    src/graph/progress.cpp
    src/graph/ready_queues.cpp
    src/graph/replay.cpp
    src/graph/simulation.cpp
    src/graph/thread_tasks.cpp
    src/graph/what_if.cpp
    src/graph/work_graph.cpp
    src/link_jobs.cpp
    src/races/conflicts.cpp
    src/races/find_races.cpp
    src/races/held_locks.cpp
    src/races/order_graph.cpp
    src/reading/arrange_annotations.cpp
    src/reading/bind_flows.cpp
    src/reading/byte_source.cpp
    src/reading/catalog.cpp
    src/reading/complete_draft.cpp
    src/reading/decimal.cpp
    src/reading/event_collector.cpp
    src/reading/from_timeline.cpp
    src/reading/item_collector.cpp
    src/reading/json_cursor.cpp
    src/reading/link_threads.cpp
    src/reading/raw_event.cpp
    src/reading/read_json.cpp
    src/reading/recording.cpp
    src/reading/unicode_escape.cpp
    src/text.cpp
    src/trace.cpp)
target_link_libraries(chika_trace PUBLIC chika::profiler PRIVATE ZLIB::ZLIB)

if(CHIKA_BUILD_TESTS)
    set(tests advice analysis changes compact foreign_trace hand_overs hang held_by own_trace predict race_edges remedies
        replay)
    if(CHIKA_PROFILER)
        list(APPEND tests long_capture race race_orders real_capture recorded_algorithm windowed_analysis)
    endif()
    list(TRANSFORM tests REPLACE ".+" "tests/\\0_test.cpp")
    chika_test(chika_trace_tests SOURCES ${tests} LINK chika::jobs chika::trace ZLIB::ZLIB)
    target_compile_definitions(chika_trace_tests PRIVATE CHIKA_TRACE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/tests/samples")

    if(CHIKA_PROFILER AND LINUX AND NOT CHIKA_SANITIZE)
        add_executable(planted_games tests/planted_games.cpp)
        chika_configure(planted_games)
        target_link_libraries(planted_games PRIVATE chika::jobs chika::trace)
        set_target_properties(planted_games PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    endif()

    if(CHIKA_PROFILER AND LINUX AND CMAKE_SIZEOF_VOID_P EQUAL 8 AND NOT BUILD_SHARED_LIBS
        AND NOT CMAKE_INTERPROCEDURAL_OPTIMIZATION)
        set(ticks _ZN5chika8profiler6detail5TicksEv)
        set(record _ZN5chika8profiler6detail6RecordENS1_9EventKindEmjm)
        chika_test(chika_preemption_tests SOURCES tests/preemption_test.cpp LINK chika::jobs chika::trace)
        target_link_options(chika_preemption_tests PRIVATE LINKER:--wrap=${ticks},--wrap=${record})
        target_compile_definitions(chika_preemption_tests PRIVATE
            CHIKA_TICKS_SYMBOL="${ticks}" CHIKA_RECORD_SYMBOL="${record}")
    endif()
endif()
