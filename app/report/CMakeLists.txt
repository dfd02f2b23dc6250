chika_module(bench_report findings.cpp table.cpp text_table.cpp)
target_link_libraries(bench_report PUBLIC bench_results)
