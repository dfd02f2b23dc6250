chika_module(viewer_state
    background_task.cpp bench_runner.cpp commands.cpp live_feed.cpp playback.cpp recent_files.cpp time_axis.cpp view.cpp
    workspace.cpp workspace_live.cpp workspace_scenario.cpp)
target_link_libraries(viewer_state PUBLIC viewer_model chika::jobs chika::live)
if(WIN32)
    target_sources(viewer_state PRIVATE platform_windows.cpp)
else()
    target_sources(viewer_state PRIVATE platform_linux.cpp)
endif()
