chika_module(viewer_model gauge.cpp highlight.cpp names.cpp scheduler_state.cpp run.cpp slice_rows.cpp findings.cpp text.cpp tracks.cpp)
target_link_libraries(viewer_model PUBLIC chika::trace bench_support)
