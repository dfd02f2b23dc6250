chika_module(bench_sides commands.cpp scenarios.cpp sides.cpp)
target_link_libraries(bench_sides PUBLIC bench_check bench_measure)
