chika_module(viewer_model gauge.cpp highlight.cpp names.cpp replay.cpp run.cpp slice_rows.cpp study.cpp text.cpp)
target_link_libraries(viewer_model PUBLIC chika::trace bench_support)
