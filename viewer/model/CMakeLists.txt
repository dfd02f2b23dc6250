chika_module(viewer_model
    findings.cpp frame_graph.cpp gauge.cpp graph_layout.cpp highlight.cpp hues.cpp names.cpp run.cpp scenario.cpp
    scheduler_state.cpp slice_rows.cpp source.cpp text.cpp tracks.cpp what_if.cpp)
target_link_libraries(viewer_model PUBLIC chika::trace bench_support)
file(RELATIVE_PATH installed_scenarios ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_DATADIR}/chikajobs/scenarios)
target_compile_definitions(viewer_model PRIVATE CHIKA_INSTALLED_SCENARIOS="${installed_scenarios}")
