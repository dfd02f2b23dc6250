chika_library(profiler
    src/capture.cpp
    src/event_buffer.cpp
    src/names.cpp
    src/platform/clock.cpp
    src/recorder.cpp
    src/statistics_sources.cpp
    src/string_table.cpp
    src/thread_log.cpp
    src/thread_registry.cpp
    src/utf8.cpp
    src/writer/item_writer.cpp
    src/writer/json_output.cpp
    src/writer/lane_builder.cpp
    src/writer/stack_history.cpp
    src/writer/timeline.cpp
    src/writer/trace_document.cpp
    src/writer/write_trace.cpp)
target_link_libraries(chika_profiler PUBLIC Threads::Threads)

find_package(ZLIB QUIET)
if(ZLIB_FOUND)
    target_compile_definitions(chika_profiler PRIVATE CHIKA_HAS_ZLIB)
    target_link_libraries(chika_profiler PRIVATE ZLIB::ZLIB)
endif()

chika_test(chika_profiler_tests
    SOURCES tests/capture_test.cpp tests/names_test.cpp tests/trace_file_test.cpp tests/trace_format_test.cpp
    LINK chika::profiler)
if(CHIKA_BUILD_TESTS AND ZLIB_FOUND)
    target_compile_definitions(chika_profiler_tests PRIVATE CHIKA_HAS_ZLIB)
    target_link_libraries(chika_profiler_tests PRIVATE ZLIB::ZLIB)
endif()
