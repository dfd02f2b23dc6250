chika_module(viewer_state commands.cpp live_feed.cpp background_task.cpp playback.cpp time_axis.cpp view.cpp workspace.cpp)
target_link_libraries(viewer_state PUBLIC viewer_model chika::jobs chika::live)
