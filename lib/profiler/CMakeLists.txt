chika_library(profiler
    src/capture.cpp
    src/event_buffer.cpp
    src/names.cpp
    src/platform/clock.cpp
    src/recorder.cpp
    src/statistics_sources.cpp
    src/string_table.cpp
    src/thread_log.cpp
    src/thread_registry.cpp)
target_link_libraries(chika_profiler PUBLIC Threads::Threads)
