if(NOT TARGET bench_support)
    add_subdirectory(${PROJECT_SOURCE_DIR}/app/support support)
endif()
add_subdirectory(model)
add_subdirectory(state)
add_subdirectory(draw)
add_subdirectory(panels)
add_subdirectory(window)

chika_program(chikajobs-viewer main.cpp)
target_link_libraries(chikajobs-viewer PRIVATE viewer_window CLI11::CLI11)
target_compile_definitions(chikajobs-viewer PRIVATE CHIKA_VERSION="${PROJECT_VERSION}")

if(CHIKA_INSTALL)
    file(RELATIVE_PATH installed_libraries ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
    set_target_properties(chikajobs-viewer PROPERTIES
        INSTALL_RPATH "$ORIGIN/${installed_libraries}" INSTALL_RPATH_USE_LINK_PATH ON)
    install(TARGETS chikajobs-viewer)
endif()

if(CHIKA_BUILD_TESTS)
    add_executable(viewer_benchmark benchmark/frame_benchmark.cpp benchmark/made_up_run.cpp)
    chika_configure(viewer_benchmark)
    target_link_libraries(viewer_benchmark PRIVATE viewer_window)
    set_target_properties(viewer_benchmark PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

    chika_test(viewer_tests
        SOURCES
            benchmark/made_up_run.cpp
            tests/drawing_test.cpp
            tests/game_test.cpp
            tests/graph_test.cpp
            tests/lanes_test.cpp
            tests/long_capture_test.cpp
            tests/names_test.cpp
            tests/pointer_test.cpp
            tests/scenario_test.cpp
            tests/scheduler_state_test.cpp
            tests/view_test.cpp
            tests/what_if_test.cpp
            tests/workspace_test.cpp
        LINK viewer_draw)
    target_compile_definitions(viewer_tests PRIVATE CHIKA_VIEWER_SAMPLES="${CMAKE_CURRENT_SOURCE_DIR}/tests/samples")

    find_program(CHIKA_XVFB_RUN xvfb-run)
    find_program(CHIKA_XDOTOOL xdotool)
    foreach(test IN ITEMS Window:window_test Workbench:workbench_test Keyboard:keyboard_test Scenario:scenario_test
        LongCapture:long_capture_test CommandLine:command_line_test Live:live_test)
        string(REPLACE ":" ";" test ${test})
        list(POP_FRONT test name script)
        add_test(NAME Viewer.${name} COMMAND ${CHIKA_XVFB_RUN} -a -s "-screen 0 1280x720x24 -noreset"
            ${CMAKE_CURRENT_SOURCE_DIR}/tests/${script}.sh $<TARGET_FILE:chikajobs-viewer> $<TARGET_FILE:example_game>)
        set_tests_properties(Viewer.${name} PROPERTIES TIMEOUT 180 LABELS viewer_tests RESOURCE_LOCK xvfb)
        if(NOT CHIKA_XVFB_RUN OR NOT CHIKA_XDOTOOL OR CMAKE_CROSSCOMPILING
            OR (name MATCHES "Live|LongCapture|Scenario" AND NOT CHIKA_PROFILER)
            OR (name STREQUAL Scenario AND NOT CHIKA_BUILD_BENCH))
            set_tests_properties(Viewer.${name} PROPERTIES DISABLED ON)
        endif()
    endforeach()
endif()
