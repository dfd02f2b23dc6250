if(NOT CHIKA_PROFILER)
    chika_test(chika_profiler_tests SOURCES compiled_out_test.cpp LINK chika::profiler)
    return()
endif()

chika_test(chika_profiler_tests
    SOURCES annotations_test.cpp capture_test.cpp compact_test.cpp names_test.cpp number_text_test.cpp
        trace_file_test.cpp trace_format_test.cpp
    LINK chika::profiler)
if(NOT CHIKA_EXCEPTIONS)
    chika_without_exceptions(chika_profiler_tests)
endif()
if(ZLIB_FOUND)
    target_compile_definitions(chika_profiler_tests PRIVATE CHIKA_HAS_ZLIB)
    target_link_libraries(chika_profiler_tests PRIVATE ZLIB::ZLIB)
endif()

# These replace clock_gettime and fork with threads running, which the sanitizers' runtimes and qemu do not survive.
if(LINUX AND NOT CHIKA_SANITIZE AND NOT CMAKE_CROSSCOMPILING)
    add_library(profiler_game_module MODULE game_module.cpp)
    chika_configure(profiler_game_module)
    target_include_directories(profiler_game_module PRIVATE ../include)
    target_compile_options(profiler_game_module PRIVATE -fno-exceptions -fno-rtti)
    chika_test(chika_profiler_process_tests
        SOURCES process_test.cpp LINK $<LINK_LIBRARY:WHOLE_ARCHIVE,chika::profiler> ${CMAKE_DL_LIBS})
    set_target_properties(chika_profiler_process_tests PROPERTIES ENABLE_EXPORTS ON)
    target_compile_definitions(chika_profiler_process_tests PRIVATE CHIKA_GAME_MODULE="$<TARGET_FILE:profiler_game_module>")
    add_dependencies(chika_profiler_process_tests profiler_game_module)
endif()
