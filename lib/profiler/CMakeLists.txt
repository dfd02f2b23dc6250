chika_library(profiler
    src/annotations.cpp
    src/capture.cpp
    src/capture_file.cpp
    src/compact/block_encoder.cpp
    src/compact/capture_index.cpp
    src/compact/capture_parser.cpp
    src/compact/encoder.cpp
    src/compact/open_work.cpp
    src/compact/records.cpp
    src/event_block.cpp
    src/names.cpp
    src/number_text.cpp
    src/platform/clock.cpp
    src/platform/process.cpp
    src/recorded_threads.cpp
    src/recorder.cpp
    src/statistics_sources.cpp
    src/string_table.cpp
    src/thread_clock.cpp
    src/thread_registry.cpp
    src/timeline/lane_builder.cpp
    src/timeline/stack_history.cpp
    src/timeline/timeline.cpp
    src/utf8.cpp
    src/writer/item_writer.cpp
    src/writer/json_output.cpp
    src/writer/output_file.cpp
    src/writer/trace_document.cpp
    src/writer/write_trace.cpp)
target_link_libraries(chika_profiler PUBLIC Threads::Threads)
if(NOT CHIKA_PROFILER)
    target_compile_definitions(chika_profiler PUBLIC CHIKA_PROFILER_OFF)
endif()

find_package(ZLIB QUIET)
if(ZLIB_FOUND)
    target_compile_definitions(chika_profiler PRIVATE CHIKA_HAS_ZLIB)
    target_link_libraries(chika_profiler PRIVATE ZLIB::ZLIB)
endif()

if(CHIKA_BUILD_TESTS)
    add_subdirectory(tests)
endif()
