chika_module(viewer_state commands.cpp errand.cpp playback.cpp time_axis.cpp view.cpp workspace.cpp)
target_link_libraries(viewer_state PUBLIC viewer_model chika::jobs)
