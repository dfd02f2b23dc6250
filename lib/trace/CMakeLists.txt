find_package(ZLIB REQUIRED)

chika_library(trace
    src/analysis/advice.cpp
    src/analysis/analysis.cpp
    src/analysis/frames.cpp
    src/analysis/load.cpp
    src/analysis/name_times.cpp
    src/arrange_slices.cpp
    src/graph/critical_path.cpp
    src/graph/predict.cpp
    src/graph/progress.cpp
    src/graph/ready_queues.cpp
    src/graph/replay.cpp
    src/graph/work_graph.cpp
    src/link_jobs.cpp
    src/reading/bind_flows.cpp
    src/reading/byte_source.cpp
    src/reading/catalog.cpp
    src/reading/complete_draft.cpp
    src/reading/decimal.cpp
    src/reading/event_collector.cpp
    src/reading/json_cursor.cpp
    src/reading/raw_event.cpp
    src/reading/read.cpp
    src/reading/utf8.cpp
    src/text.cpp
    src/trace.cpp)
target_link_libraries(chika_trace PRIVATE chika::profiler ZLIB::ZLIB)

chika_test(chika_trace_tests
    SOURCES tests/advice_test.cpp tests/analysis_test.cpp tests/foreign_trace_test.cpp tests/own_trace_test.cpp
        tests/predict_test.cpp tests/real_capture_test.cpp tests/replay_test.cpp
    LINK chika::jobs chika::trace chika::profiler ZLIB::ZLIB)
if(CHIKA_BUILD_TESTS)
    target_compile_definitions(chika_trace_tests PRIVATE CHIKA_TRACE_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/tests/samples")
endif()
