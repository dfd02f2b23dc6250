chika_module(bench_results merge.cpp results.cpp results_json.cpp serial_time.cpp summary.cpp)
target_link_libraries(bench_results PUBLIC bench_support)
