chika_module(bench_scenario
    data_edges.cpp errors.cpp fields.cpp frame_pattern.cpp order.cpp parameters.cpp patterns.cpp read_steps.cpp
    scenario_file.cpp size.cpp workflow.cpp writer.cpp)
target_link_libraries(bench_scenario PUBLIC bench_support)
